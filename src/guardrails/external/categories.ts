const MAX_CATEGORIES = 32;
const CATEGORY = /^[A-Za-z][\w./:-]{0,63}$/;

/** A vendor's labels, fit for a log. One that is no identifier, or that repeats the inspected text, is withheld. */
export function safeCategories(categories: unknown, inspected: string): string[] {
  if (!Array.isArray(categories) || categories.length === 0) return [];
  const text = inspected.toLowerCase();
  const labels = categories.slice(0, MAX_CATEGORIES).map((category: unknown) => {
    const label = typeof category === "string" && CATEGORY.test(category) ? category.toLowerCase() : "";
    return text.includes(label) ? "withheld" : label;
  });
  return [...new Set(labels)];
}
