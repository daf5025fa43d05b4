const MAX_CATEGORIES = 32;
const CATEGORY = /^[A-Za-z][\w./:-]{0,63}$/;

/**
 * A vendor's labels, fit for a log. One that is no identifier is withheld, and so is one that repeats the inspected
 * text, unless it is of the vendor's fixed `vocabulary`.
 */
export function safeCategories(categories: unknown, inspected: string, vocabulary?: readonly string[]): string[] {
  if (!Array.isArray(categories) || categories.length === 0) return [];
  let text: string | undefined;
  const labels = [...new Set(categories)].slice(0, MAX_CATEGORIES).map((category: unknown) => {
    const label = typeof category === "string" && CATEGORY.test(category) ? category.toLowerCase() : "";
    if (vocabulary?.includes(label)) return label;
    return (text ??= inspected.toLowerCase()).includes(label) ? "withheld" : label;
  });
  return [...new Set(labels)];
}
