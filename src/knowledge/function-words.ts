/**
 * Words that say nothing of a topic, which a small knowledge base has too few passages to show. They apply to text in
 * any language, so one that means something in another (German "die", "war", "man"; French "car", "son") is left out.
 */
const BY_LANGUAGE = {
  english: `a about also am an and any anyone are as at be because been being but by can could d did do does doing don for
    from get got had has have he her here him his how i if in into is it its just ll m many may me might much must my of on
    or our re really s she should so some something t than that the their them then there these they this those to too us
    ve very was we were what when where whether which while who whom whose why will with would you your`,
  conversation: "hello hey hi kindly ok okay please sorry tell thank thanks wonder wondering",
  german: `als auch auf aus bei bitte dass das dem den der des ein eine einem einen einer eines für gibt haben hallo ich im
    ist kann mein meine mir mit nach oder sich sie sind über um und viel viele vom von wann warum welche welchem welchen
    welcher welches wer werden wie wir wird wo wurde wurden zu zum zur`,
  french: `à au aux avec bonjour ce cette combien dans de du elle en est et il je la le les mes nous où ou pourquoi qu
    quand que quel quelle quelles quels qui sont sur un une vous`,
  spanish: "como cómo cuál cuándo cuántas cuántos del dónde el es hola las los para por qué quién se su una",
  chinese:
    "的 了 是 在 和 与 吗 呢 我 你 我们 有 什么 哪 哪里 哪个 哪些 谁 怎么 怎么样 如何 为什么 多少 请 请问 你好 谢谢 可以 这 那",
  japanese: "の は が を に で と も か です ます 何 どこ いつ",
};

export const FUNCTION_WORDS: ReadonlySet<string> = new Set(Object.values(BY_LANGUAGE).join(" ").split(/\s+/));
