import type { ComponentChildren, ComponentProps, JSX } from "preact";

export type ButtonProps = ComponentProps<"button"> & { kind?: "primary" | "danger" | "quiet" };

export function Button({ kind, ...rest }: ButtonProps): JSX.Element {
  return <button type="button" class={`button ${kind ?? ""}`} {...rest} />;
}

export interface FieldProps {
  label: string;
  hint?: ComponentChildren;
  error?: string;
  /** One input, select or textarea. */
  children: ComponentChildren;
}

export function Field({ label, hint, error, children }: FieldProps): JSX.Element {
  return (
    <div class={error ? "field invalid" : "field"}>
      <label>
        <span class="field-label">{label}</span>
        {children}
      </label>
      {error && (
        <p class="field-error" role="alert">
          {error}
        </p>
      )}
      {hint && <p class="field-hint">{hint}</p>}
    </div>
  );
}

export interface SelectProps {
  value: string;
  options: readonly (string | { value: string; label: string })[];
  onChange(value: string): void;
  disabled?: boolean;
  "aria-label"?: string;
}

export function Select({ options, onChange, ...rest }: SelectProps): JSX.Element {
  return (
    <select {...rest} onChange={(event) => onChange(event.currentTarget.value)}>
      {options
        .map((option) => (typeof option === "string" ? { value: option, label: option } : option))
        .map(({ value, label }) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
    </select>
  );
}
