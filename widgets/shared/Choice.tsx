import { type InputHTMLAttributes, type ReactNode, useId } from "react";

interface ChoiceProps {
  label: string;
  options: { value: string; label: string }[];
  value: string;
  onChange: (value: string) => void;
}

/** One of a few options, as pills. Native radio buttons give it arrow keys and a screen-reader role. */
export function Choice({ label, options, value, onChange }: ChoiceProps): ReactNode {
  const group = useId();
  return (
    <div role="radiogroup" aria-label={label} className="flex flex-wrap gap-1.5">
      {options.map((option) => (
        <Pill
          key={option.value}
          type="radio"
          name={group}
          checked={option.value === value}
          onChange={() => onChange(option.value)}
        >
          {option.label}
        </Pill>
      ))}
    </div>
  );
}

export function Pill({ children, ...input }: InputHTMLAttributes<HTMLInputElement>): ReactNode {
  return (
    <label className="relative cursor-pointer rounded-2xl bg-primary-soft-alpha px-3 py-1.5 text-sm font-medium transition-colors has-checked:bg-primary-solid has-checked:text-inverse">
      <input {...input} className="sr-only" />
      {children}
    </label>
  );
}
