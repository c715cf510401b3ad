import { Button, Menu, Text } from "@mantine/core";
import { IconAlertCircle, IconAlertTriangle, IconCheck } from "@tabler/icons-react";
import { t, tn } from "../text";
import { type Finding, sentence, type useFindings } from "./findings";

export const severityColor = { error: "red", warning: "yellow" };

export function SeverityIcon({ severity }: Pick<Finding, "severity">) {
  const Glyph = severity === "error" ? IconAlertCircle : IconAlertTriangle;
  return (
    <Glyph
      size={15}
      role="img"
      aria-label={severity === "error" ? t("error") : t("warning")}
      color={`var(--mantine-color-${severityColor[severity]}-text)`}
    />
  );
}

export function countOf(findings: Finding[]): string {
  const errors = findings.filter((finding) => finding.severity === "error").length;
  const warnings = findings.length - errors;
  return [
    errors && tn(errors, "{{count}} error", "{{count}} errors"),
    warnings && tn(warnings, "{{count}} warning", "{{count}} warnings"),
  ]
    .filter(Boolean)
    .join(", ");
}

interface Props extends ReturnType<typeof useFindings> {
  onPick: (finding: Finding) => void;
}

/** The verdict on the whole definition, and a menu that leads to each finding. */
export function Problems({ findings, failure, current, onPick }: Props) {
  const first = findings?.[0];
  return (
    <div role="status" aria-label={t("Validation")} aria-busy={!current} className="verdict">
      {failure ? (
        <span className="dim">{t("Not checked: {{reason}}", { reason: failure.message })}</span>
      ) : first ? (
        <Menu position="bottom-end" shadow="md" width={380} returnFocus={false}>
          <Menu.Target>
            <Button size="xs" variant="default" leftSection={<SeverityIcon severity={first.severity} />}>
              {countOf(findings)}
            </Button>
          </Menu.Target>
          <Menu.Dropdown mah={420} style={{ overflowY: "auto" }}>
            {[...findings.entries()].map(([i, finding]) => (
              <Menu.Item key={i} leftSection={<SeverityIcon severity={finding.severity} />} onClick={() => onPick(finding)}>
                <Text size="xs" fw={600} className="clip">
                  {finding.step?.ref ?? t("Workflow")}
                </Text>
                <Text size="xs" c="dimmed" className="wrap">
                  {sentence(finding)}
                </Text>
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
      ) : (
        findings && (
          <span className="dim">
            <IconCheck size={14} color="var(--mantine-color-teal-text)" /> {t("No problems")}
          </span>
        )
      )}
    </div>
  );
}
