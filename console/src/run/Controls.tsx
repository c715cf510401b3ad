import { IconArrowBackUp, IconBan, IconRefresh, IconRotate, IconSend, IconSparkles, IconVersions } from "@tabler/icons-react";
import type { ComponentProps } from "react";
import { api, path, useAction } from "../api";
import { PauseButton } from "../ui/buttons";
import { useDialog } from "../ui/dialog";
import { Act } from "../ui/role";
import { RestartDialog, SignalDialog, TerminateDialog } from "./dialogs";
import { isOpen, isRetriable, type Outline, type RunSkill } from "./outline";
import { SkillDialog, skillObstacle } from "./Skills";
import { t } from "./text";
import { CancelDialog, UndoDialog } from "./UndoDialogs";
import { mayUpgrade, UpgradeDialog } from "./Upgrade";
import { mayUndo, undoObstacle } from "./undoing";

export function RetryButton({ run, ...button }: { run: Outline } & Partial<ComponentProps<typeof Act>>) {
  const retry = useAction(() => api.post(path`/workflow/${run.workflowId}/retry`, undefined, { resumeSubworkflowTasks: true }), {
    done: t("Retrying what failed. What succeeded is not repeated."),
  });
  return (
    <Act
      variant="filled"
      icon={IconRefresh}
      barred={undoObstacle(run)}
      loading={retry.isPending}
      onClick={retry.mutate}
      {...button}
    />
  );
}

export function Controls({ run, skills }: { run: Outline; skills: RunSkill[] }) {
  const { open } = useDialog();
  const paused = run.status === "PAUSED";
  const barred = undoObstacle(run);
  return (
    <>
      {!skillObstacle(run) && !barred && (
        <Act icon={IconSparkles} onClick={() => open(<SkillDialog run={run} />)}>
          {t("Add skill")}
        </Act>
      )}
      {mayUpgrade(run) && (
        <Act icon={IconVersions} onClick={() => open(<UpgradeDialog run={run} />)}>
          {t("Upgrade")}
        </Act>
      )}
      {isOpen(run) ? (
        <>
          <Act icon={IconSend} onClick={() => open(<SignalDialog run={run} />)}>
            {t("Signal")}
          </Act>
          <PauseButton
            route={path`/workflow/${run.workflowId}`}
            paused={paused}
            variant={paused ? "filled" : "default"}
            barred={barred}
          />
          <Act icon={IconArrowBackUp} barred={barred} onClick={() => open(<CancelDialog run={run} />)}>
            {t("Cancel run")}
          </Act>
          <Act icon={IconBan} onClick={() => open(<TerminateDialog run={run} />)}>
            {t("Terminate")}
          </Act>
        </>
      ) : (
        <Act icon={IconRotate} barred={barred} onClick={() => open(<RestartDialog run={run} />)}>
          {t("Restart")}
        </Act>
      )}
      {mayUndo(run, skills) && (
        <Act icon={IconArrowBackUp} onClick={() => open(<UndoDialog run={run} skills={skills} />)}>
          {t("Undo")}
        </Act>
      )}
      {isRetriable(run) && <RetryButton run={run}>{t("Retry")}</RetryButton>}
    </>
  );
}
