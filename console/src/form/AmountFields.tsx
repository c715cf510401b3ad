import { Text, type TextInputProps } from "@mantine/core";
import { formatCount, formatDuration } from "../ui/format";
import { parseSeconds, parseWhole } from "./amounts";
import { DraftInput } from "./DraftInput";
import { t } from "./text";

interface Props extends Omit<TextInputProps, "value" | "onChange" | "min" | "max"> {
  /** Undefined while the input is empty. */
  value: number | undefined;
  onChange: (value: number | undefined) => void;
  min?: number;
  max?: number;
  /** Shown after the number, such as %. */
  unit?: string;
}

interface AmountProps extends Props {
  parse: (text: string) => number | undefined;
  malformed: string;
}

function AmountField({ value, onChange, parse, malformed, min = 0, max = Number.MAX_SAFE_INTEGER, unit, ...input }: AmountProps) {
  function refuse(text: string) {
    if (text === "") return undefined;
    const amount = parse(text);
    if (amount === undefined) return malformed;
    if (amount < min) return t("This must be at least {{min}}.", { min: formatCount(min) });
    return amount > max ? t("This must be at most {{max}}.", { max: formatCount(max) }) : undefined;
  }
  return (
    <DraftInput
      eager
      size="sm"
      rightSection={
        <Text size="xs" c="dimmed" className="figure unit" px={8} ml="auto">
          {unit}
        </Text>
      }
      rightSectionPointerEvents="none"
      // What is typed first replaces the number, and does not lengthen it.
      onFocus={(event) => event.currentTarget.select()}
      {...input}
      value={String(value ?? "")}
      refuse={refuse}
      onCommit={(text) => onChange(parse(text))}
    />
  );
}

/** A whole number. Other text, or a number out of range, is refused: it is never cut or clamped. */
export function NumberField(props: Props) {
  const parse = (text: string) =>
    parseWhole(props.unit && text.endsWith(props.unit) ? text.slice(0, -props.unit.length).trim() : text);
  return (
    <AmountField inputMode="numeric" parse={parse} malformed={t("This must be a whole number, in digits alone.")} {...props} />
  );
}

/** A number of seconds, which may be typed as 5m or 1h 30m. */
export function DurationField(props: Props) {
  return (
    <AmountField
      parse={parseSeconds}
      malformed={t("Write seconds in digits alone, or a duration such as 5m or 1h 30m.")}
      unit={props.value ? formatDuration(props.value * 1000) : undefined}
      rightSectionWidth={props.value ? 92 : 0}
      {...props}
    />
  );
}
