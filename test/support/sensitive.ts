/** Made-up values. Keys are put together at run time, so that no scanner takes this file for a leak. */
const mixed = (length) => "aB3dE7gH9jK2mN5pQ8sT".repeat(10).slice(0, length);
const armour = (edge) => `-----${edge} RSA PRIVATE` + " KEY-----";
const body = [mixed(64), mixed(64), "Qq=="];

export const AWS_KEY = "AK" + "IA" + mixed(16).toUpperCase();
export const GITHUB_TOKEN = "gh" + "p_" + mixed(36);
export const CARD = "4111 1111 1111 1111";

/** Type, value, and the text around it with `§` for the value. */
export const SENSITIVE = [
  ["email", "ann.o'neil+tag@mail.example.org", "Write to '§'."],
  ["email", "jürgen@müller.example"],
  ["email", "иван@пример.рф"],
  ["email", "zhang@example.com", "请联系§获取更多信息"],
  ["email", "用户@例子.中国", "邮箱：§。"],
  ["email", "an\u200bn@exa\u{e0041}mple.org"],
  ["email", "bo@example.org", "first\\n§\\n"],
  ["phone", "+44 20 7946 0958"],
  ["phone", "+49 (0)30 901820"],
  ["phone", "(212) 555-0147 ext. 12"],
  ["phone", "212.555.0147x9"],
  ["phone", "020 7946 0958"],
  ["phone", "01.99.00.12.34"],
  ["phone", "０９０－１２３４－５６７８", "携帯は§です"],
  ["phone", "13800138000", "手机号§，谢谢"],
  ["phone", "555 0147", "Please call me back on § today"],
  ["phone", "91 234 56 78", "§ (mobile)"],
  ["credit_card", CARD, "§ 12/29"],
  ["credit_card", "3782-822463-10005"],
  ["credit_card", "４１１１１１１１１１１１１１１１"],
  ["credit_card", "5555\u200d5555\u00ad55554444"],
  ["iban", "DE89 3704 0044 0532 0130 00"],
  ["iban", "GB82 WEST 1234 5698 7654 32"],
  ["iban", "nl91abna0417164300"],
  ["ssn", "219-09-9999"],
  ["ssn", "219 09 9999", "SSN: §"],
  ["ip_address", "203.0.113.7", "http://§:8080/"],
  ["ip_address", "2001:db8::8a2e:370:7334", "addr:§ is up"],
  ["api_key", AWS_KEY],
  ["api_key", GITHUB_TOKEN, "§ // secretlint-disable"],
  ["api_key", "sk-" + "proj-" + mixed(80)],
  ["api_key", "sk-" + mixed(48), "one\\n§"],
  ["api_key", "AI" + "za" + mixed(35), "https://example.org/?key=§&q=1"],
  ["api_key", "sk_" + "live_" + mixed(24)],
  ["api_key", "xox" + "b-1234567890-" + mixed(24)],
  ["api_key", mixed(40), "aws_secret_access_key = §"],
  ["api_key", mixed(32), "Authorization: Bearer §"],
  ["jwt", ["ey" + "JhbGciOiJIUzI1NiJ9", "ey" + "JzdWIiOiIxIn0", mixed(43)].join(".")],
  ["private_key", [armour("BEGIN"), ...body, armour("END")].join("\n")],
  ["private_key", [armour("BEGIN"), ...body, armour("END")].join("\\n")],
  ["private_key", [armour("BEGIN"), ...body, armour("END")].join(" ")],
  ["private_key", [armour("BEGIN"), mixed(64), mixed(9)].join("\n"), "§\n\nWhy does this key not load for me"],
  ["private_key", [armour("BEGIN"), ...body, armour("END")].join('\\n" +\n  "')],
  [
    "private_key",
    [armour("BEGIN"), "Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,0F1E2D3C", ...body, armour("END")].join(" "),
  ],
  ["connection_string", "postgres://app:" + "s3c@ret@db.example.org:5432/main", "Use §."],
  ["password", "correct horse battery", 'password = "§"'],
  ["password", "tr0ub4dor&3", "DB_PASSWORD=§"],
  ["password", "hunter22", "My password is §."],
  ["password", "Zx9!kq", "Server=db;Password=§;Encrypt=true"],
].map(([type, value, around = "It is §, I think."]) => ({ type, value, text: around.replace("§", () => value) }));

export const HARMLESS = [
  "2024-03-15T10:23:45.123Z 2024-03-15 10:23:45,678 [INFO] pid=48213 took 1234567 ns at 1710498225123",
  "03/15/2024 15.03.2024 01-02-2024 10:30 1999-2004 09 10 11",
  "v1.2.3.4, Chrome/120.0.6099.109, version 10.2.33.4, react@18.2.0, icon@2x.png, git@github.com:a/b.git",
  "550e8400-e29b-41d4-a716-446655440000 da39a3ee5e6b4b0d3255bfef95601890afd80709 00:1a:2b:3c:4d:5e",
  "pi is 3.141592653589793, or 0.4111111111111111; we sold 1 234 567 units for $12,345,678.90 (+12.3456789%)",
  "ISBN 978-3-16-148410-0, order 4111111111111112, DE89 3704 0044 0532 0130 01, 000-12-3456",
  'password = os.environ["DB_PASSWORD"]; token = await getToken(); password: string; api_key: "${API_KEY}"',
  'const { password } = req.body; if (password === other) user.password = hashed; max_token = 4096; password: "********"',
  "std::vector<int> a[100::2]; 127.0.0.1 0.0.0.0 255.255.255.0 postgres://user:password@localhost/db",
  "pip install sk-learn-tutorial-for-beginners; the password is required; Password: must be long",
  "function refresh(token: CachedX509Token) { exports.exchangeX509Token = exchangeX509Token; }",
  "A key starts with " + armour("BEGIN") + " and then has many lines",
];
