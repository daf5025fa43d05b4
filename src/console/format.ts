const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const SIGNIFICANT = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export function figure(value: number): string {
  return value < 10_000 ? value.toLocaleString("en") : COMPACT.format(value);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function fileSize(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${SIGNIFICANT.format(bytes / 1000)} kB` : `${SIGNIFICANT.format(bytes / 1e6)} MB`;
}

export function clock(time: string): string {
  return new Date(time).toLocaleTimeString([], { hourCycle: "h23" });
}
