import { type Schema as Rules, Validator } from "@cfworker/json-schema";
import { Alert, MantineThemeProvider } from "@mantine/core";
import { getDefaultRegistry } from "@rjsf/core";
import { Form, Widgets } from "@rjsf/mantine";
import {
  ErrorSchemaBuilder,
  englishStringTranslator,
  type RJSFSchema,
  TranslatableString,
  type ValidatorType,
} from "@rjsf/utils";
import { Component, type ReactNode, use, useMemo, useState } from "react";
import { formatJson, type JsonObject } from "../api";
import { FormContext } from "../form/state";
import { t } from "./text";

/**
 * The library's usual validator compiles code, which the console's Content-Security-Policy forbids.
 * This one only tells it which branch of a schema applies: the server checks the answer.
 */
const validator: ValidatorType = {
  isValid(schema, data, { $defs, definitions }) {
    try {
      return new Validator(structuredClone({ $defs, definitions, ...schema }) as Rules, "2020-12").validate(
        JSON.parse(JSON.stringify(data ?? null)),
      ).valid;
    } catch {
      return false;
    }
  },
  validateFormData: () => ({ errors: [], errorSchema: {} }),
  rawValidation: () => ({}),
};

const { DateWidget, DateTimeWidget, TimeWidget } = getDefaultRegistry().widgets;

/** A phone has pickers of its own. A required checkbox could not be left at no, nor tell no from unanswered. */
const widgets = { DateWidget, DateTimeWidget, TimeWidget, CheckboxWidget: Widgets.RadioWidget } as typeof Widgets;

/** An amount past a limit must be refused, and not silently become the limit. */
const theme = { components: { NumberInput: { defaultProps: { clampBehavior: "none" } } } };

const uiSchema = { "ui:submitButtonOptions": { norender: true } };

const words = new Map([
  [TranslatableString.YesLabel, t("Yes")],
  [TranslatableString.NoLabel, t("No")],
  [TranslatableString.AddButton, t("Add")],
  [TranslatableString.AddItemButton, t("Add")],
  [TranslatableString.RemoveButton, t("Remove")],
  [TranslatableString.MoveUpButton, t("Move up")],
  [TranslatableString.MoveDownButton, t("Move down")],
]);

const translate = (text: TranslatableString, values?: string[]) => words.get(text) ?? englishStringTranslator(text, values);

/** The server takes schemas that the library cannot draw. */
class Fallback extends Component<{ children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };
  static getDerivedStateFromError = () => ({ failed: true });
  override render() {
    return this.state.failed ? (
      <Alert color="orange">{t("This form cannot be drawn. Answer in JSON.")}</Alert>
    ) : (
      this.props.children
    );
  }
}

interface Props {
  schema: JsonObject;
  /** The answer as JSON. It is read once, since it cannot hold a field that is half filled in. */
  value: string;
  onChange: (text: string) => void;
}

export default function SchemaForm({ schema, value, onChange }: Props) {
  const [data, setData] = useState(() => JSON.parse(value.trim() || "{}"));
  // The library cannot read the exact numbers that replies are parsed to.
  const plain = useMemo((): RJSFSchema => ({ type: "object", ...JSON.parse(JSON.stringify(schema)) }), [schema]);
  const faults = use(FormContext)?.faults;
  const errors = useMemo(() => {
    const builder = new ErrorSchemaBuilder();
    for (const { path, message } of faults ?? []) if (path) builder.addErrors(message, path);
    return builder.ErrorSchema;
  }, [faults]);
  return (
    <Fallback>
      <MantineThemeProvider theme={theme}>
        <Form
          tagName="div"
          schema={plain}
          uiSchema={uiSchema}
          validator={validator}
          widgets={widgets}
          translateString={translate}
          showErrorList={false}
          extraErrors={errors}
          // Only what the person has chosen, or the schema has as a default, is sent.
          experimental_defaultFormStateBehavior={{ constAsDefaults: "skipOneOf" }}
          formData={data}
          onChange={({ formData }) => {
            setData(formData);
            onChange(formatJson(formData));
          }}
        />
      </MantineThemeProvider>
    </Fallback>
  );
}
