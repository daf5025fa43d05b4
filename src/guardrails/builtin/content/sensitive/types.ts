export const PERSONAL_TYPES = ["email", "phone", "credit_card", "iban", "ssn", "ip_address"] as const;
export const SECRET_TYPES = ["api_key", "jwt", "private_key", "connection_string", "password"] as const;

export type SensitiveType = (typeof PERSONAL_TYPES)[number] | (typeof SECRET_TYPES)[number];

export interface Found {
  type: SensitiveType;
  start: number;
  end: number;
}
