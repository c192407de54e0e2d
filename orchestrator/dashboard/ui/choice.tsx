// Radio buttons drawn as one row of segments.

import type { JSX } from "preact";
import { useId } from "preact/hooks";

interface ChoiceProps<Value> {
  label: string;
  options: readonly Value[];
  value: Value;
  describe: (option: Value) => string;
  onChange: (option: Value) => void;
}

export function Choice<Value>(props: ChoiceProps<Value>): JSX.Element {
  const name = useId();
  return (
    <div class="choice" role="radiogroup" aria-label={props.label}>
      {props.options.map((option) => (
        <label>
          <input
            type="radio"
            name={name}
            checked={option === props.value}
            onChange={() => props.onChange(option)}
          />
          {props.describe(option)}
        </label>
      ))}
    </div>
  );
}
