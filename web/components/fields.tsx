// Controls. Most show one parameter of the URL, and change it.

import type { ComponentChildren, InputHTMLAttributes, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { change, param } from "../lib/url";
import type { Parent } from "./layout";

interface FieldProps extends Parent {
  label: string;
  wide?: boolean;
}

export function Field({ label, wide, children }: FieldProps): VNode {
  return (
    <label class={wide ? "wide" : undefined}>
      {label}
      {children}
    </label>
  );
}

/** A value, or a value and its name. */
export type Option = string | [string, string];

interface SelectProps {
  options: Option[];
  value: string;
  onChange: (value: string) => void;
  label?: string;
}

export function Select({ options, value, onChange, label }: SelectProps): VNode {
  return (
    <select
      value={value}
      aria-label={label}
      onChange={(event) => onChange(event.currentTarget.value)}
    >
      {options.map((option) => {
        const [own, name] = typeof option === "string" ? [option, option] : option;
        return <option value={own}>{name}</option>;
      })}
    </select>
  );
}

interface ToggleProps extends Parent {
  on: boolean;
  onChange: (on: boolean) => void;
}

export function Toggle({ on, onChange, children }: ToggleProps): VNode {
  return (
    <label class="toggle">
      <input type="checkbox" checked={on} onChange={() => onChange(!on)} />
      {children}
    </label>
  );
}

interface Parameter {
  name: string;
  label: string;
}

export function UrlChoice({ name, label, options }: Parameter & { options: Option[] }): VNode {
  return (
    <Field label={label}>
      <Select
        options={options}
        value={param(name)}
        onChange={(value) => change({ [name]: value })}
      />
    </Field>
  );
}

export function UrlToggle({ name, label, value = "yes" }: Parameter & { value?: string }): VNode {
  return (
    <Toggle on={param(name) !== ""} onChange={(on) => change({ [name]: on && value })}>
      {label}
    </Toggle>
  );
}

type InputProps = Parameter & { wide?: boolean; input?: InputHTMLAttributes };

export function UrlInput({ name, label, wide, input }: InputProps): VNode {
  return (
    <Field label={label} wide={wide}>
      <input
        {...input}
        value={param(name)}
        onInput={(event) => change({ [name]: event.currentTarget.value })}
      />
    </Field>
  );
}

export function UrlSearch({
  name,
  label,
  placeholder,
}: Parameter & { placeholder: string }): VNode {
  return <UrlInput name={name} label={label} wide input={{ type: "search", placeholder }} />;
}

/** For a form that changes the URL when it is submitted. It shows `value` whenever that changes. */
export function DraftInput({ value, ...input }: InputHTMLAttributes & { value: string }): VNode {
  const element = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (element.current) element.current.value = value;
  }, [value]);
  return <input ref={element} {...input} />;
}

export function Suggestions({
  id,
  options,
}: {
  id: string;
  options: [string, ComponentChildren?][];
}): VNode {
  return (
    <datalist id={id}>
      {options.map(([value, about]) => (
        <option value={value}>{about}</option>
      ))}
    </datalist>
  );
}

/** A listener for a form's submission, which gives `take` the text of each field. */
export function submitting(
  take: (textOf: (name: string) => string) => void,
): (event: SubmitEvent) => void {
  return (event) => {
    event.preventDefault();
    const fields = new FormData(event.target as HTMLFormElement);
    take((name) => ((fields.get(name) as string | null) ?? "").trim());
  };
}
