import type { Stored } from "../api";
import { type Field, Fields } from "../form/Fields";
import { asText, parseMembers, print, setIn } from "../form/json";
import { faultAt, serverPath } from "../form/state";
import { DeleteDialog, FormDialog, useDialog } from "../ui/dialog";
import { useFields } from "../ui/fields";
import { Act } from "../ui/role";
import type { Submission } from "../ui/submission";
import { taskDefFields } from "./fields/definitionFields";
import { taskDefRoute } from "./server";
import { t } from "./text";

const nameField: Field = { label: t("Name"), control: "text", at: ["name"] };

/** Members that the form does not show are saved as they were. */
export function TaskDefDialog({ stored, onClose }: { stored?: Stored; onClose: () => void }) {
  const dialog = useDialog();
  const form = useFields({ json: print(parseMembers(stored?.text ?? "{}")) });
  const { json } = form.values;
  const doc = parseMembers(json);
  const name = asText(doc.get("name"));

  async function submit({ review, save }: Submission) {
    await review("/metadata/taskdefs/review", json);
    await save("POST", "/metadata/taskdefs?whole=true", `[${json}]`, taskDefRoute(name));
  }

  const askToDelete = (close: () => void) => {
    close();
    dialog.open(
      <DeleteDialog what={name} route={taskDefRoute(name)}>
        {t("In new runs, tasks of this name get the default retries and timeouts.")}
      </DeleteDialog>,
    );
  };

  return (
    <FormDialog
      title={stored ? name : t("New task definition")}
      verb={t("Save")}
      needs="admin"
      size="lg"
      form={form}
      stored={stored}
      submit={submit}
      done={t("Saved {{name}}", { name })}
      onClose={onClose}
      aside={(close) =>
        stored && (
          <Act variant="light" color="red" needs="admin" mr="auto" onClick={() => askToDelete(close)}>
            {t("Delete")}
          </Act>
        )
      }
    >
      <Fields
        fields={stored ? taskDefFields : [nameField, ...taskDefFields]}
        of={doc}
        onChange={(at, value) => form.set("json", print(setIn(doc, at, value)))}
        errorAt={(at) => faultAt(form.faults, serverPath(at))}
      />
    </FormDialog>
  );
}
