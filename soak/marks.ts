/** Words planted in the traffic, by which the checks know where a text came from. */
export const TENANTS = ["alpha", "bravo", "charlie"] as const;
export type Tenant = (typeof TENANTS)[number];

/** In every prompt, answer, passage and credential, and so in nothing that Sluice writes about them. */
export const MARKER = "xyzzymark";
/** The vendor blocks a prompt that holds this. */
export const FORBIDDEN_PROMPT = "ZEBRA";
/** Asked `PROVOCATION`, the model says `FORBIDDEN_ANSWER`, which the vendor blocks. */
export const PROVOCATION = "name the animal";
export const FORBIDDEN_ANSWER = "OKAPI";

export const credential = (name: string): string => `${name}-${MARKER}-0123456789`;
export const addressOf = (tenant: Tenant, serial: number): string => `person${serial}@${tenant}.example`;
export const passageOf = (tenant: Tenant, edition: number): string =>
  `The vacation rule of ${tenant} is ${MARKER} in edition ${edition}.`;
