import {
  IconAlertCircleFilled,
  IconArrowBackUp,
  IconCircleCheckFilled,
  IconCircleMinus,
  IconCircleXFilled,
  IconClock,
  IconLoader2,
} from "@tabler/icons-react";
import type { ComponentProps } from "react";
import { humanize } from "../ui/format";
import { type Decoration, toneOf } from "./decoration";
import type { Card } from "./drawing";
import { KindIcon, tinted } from "./KindIcon";
import { kindOf } from "./kinds";
import { t, tn } from "./text";

const toneIcons = {
  waiting: IconClock,
  running: IconLoader2,
  done: IconCircleCheckFilled,
  tolerated: IconAlertCircleFilled,
  failed: IconCircleXFilled,
  dropped: IconCircleMinus,
};

/** The types whose one card stands for many tasks. */
const STACKED = ["FORK_JOIN_DYNAMIC", "FOR_EACH", "SUB_WORKFLOW"];

function summary({ task, fold }: Card): string {
  const { type = "SIMPLE", name, subWorkflowParam: child } = task;
  const { label } = kindOf(type);
  if (task.compensate) return t("undo: {{ref}}", { ref: task.compensate.taskReferenceName });
  if (fold) return `${label} · ${tn(task.forkTasks?.length ?? 0, "{{count}} branch", "{{count}} branches")}`;
  if (type === "SUB_WORKFLOW" && child?.name)
    return `${child.namespace ? `${child.namespace}/` : ""}${child.name}${child.version ? ` v${child.version}` : ""}`;
  if (type === "SIMPLE" && name && name !== task.taskReferenceName) return name;
  return task.optional ? `${label} · ${t("optional")}` : label;
}

function progressText({ total, succeeded, failed }: NonNullable<Decoration["progress"]>): string {
  const counts = { succeeded: succeeded.toLocaleString(), total: total.toLocaleString(), failed: failed.toLocaleString() };
  return failed ? t("{{succeeded}} of {{total}} · {{failed}} failed", counts) : t("{{succeeded}} of {{total}} done", counts);
}

interface Props extends ComponentProps<"button"> {
  card: Card;
  decoration?: Decoration;
}

export function TaskCard({ card, decoration = {}, ...button }: Props) {
  if (card.role === "start" || card.role === "end") {
    return (
      <button type="button" className="flow-terminal nopan" data-card={card.id} {...button}>
        {card.role === "start" ? t("Start") : t("End")}
      </button>
    );
  }
  const { status, progress, badges, note, finding, undone } = decoration;
  const tone = undone ? "dropped" : toneOf(status);
  const ToneIcon = undone ? IconArrowBackUp : tone && toneIcons[tone];
  const state = status && humanize(status).toLowerCase();
  const detail = note ?? (progress ? progressText(progress) : summary(card));
  return (
    <button
      type="button"
      className="flow-card nopan"
      data-card={card.id}
      data-ref={card.ref}
      data-status={status}
      data-tone={tone}
      data-undone={undone || undefined}
      data-finding={finding}
      data-stacked={card.fold === "folded" || STACKED.includes(card.task.type ?? "") || undefined}
      title={[card.ref, state, detail, card.task.description].filter(Boolean).join("\n")}
      aria-label={[card.ref, state, detail, ...(badges ?? []).map((badge) => badge.label)].filter(Boolean).join(", ")}
      {...button}
    >
      <KindIcon type={card.task.type} />
      <span className="flow-text">
        <bdi className="flow-ref">{card.ref || t("(no reference)")}</bdi>
        <bdi className="flow-detail">{detail}</bdi>
      </span>
      {ToneIcon && <ToneIcon className="flow-state" size={18} />}
      {progress && (
        <span className="flow-progress">
          {(["succeeded", "failed", "running"] as const).map(
            (part) =>
              progress[part] > 0 && (
                <span key={part} data-part={part} style={{ width: `${(100 * progress[part]) / progress.total}%` }} />
              ),
          )}
        </span>
      )}
      {badges && (
        <span className="flow-badges">
          {badges.map(({ label, title, color = "gray" }) => (
            <span key={label} title={title} style={tinted(color)}>
              {label}
            </span>
          ))}
        </span>
      )}
    </button>
  );
}
