package shipping

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/attacca-engine/attacca/e2e/harness"
)

const chart = "../../deploy/helm"

type manifest struct {
	Kind string
	Data map[string]string
	Spec struct {
		Template struct {
			Spec struct {
				Containers []struct {
					Startup   probe `yaml:"startupProbe"`
					Readiness probe `yaml:"readinessProbe"`
					Liveness  probe `yaml:"livenessProbe"`
				}
			}
		}
	}
}

type probe struct {
	Get struct{ Path string } `yaml:"httpGet"`
}

func helm(t *testing.T, verb string, values ...string) *exec.Cmd {
	need(t, "helm")
	return exec.Command("helm", verb, chart, "--set", strings.Join(append(values, "image=attacca:1"), ","))
}

func TestANodeTakesTheChartsSettingsAndAnswersItsProbes(t *testing.T) {
	values := []string{"secrets.ATTACCA_DB=postgres://db/attacca", "secrets.ATTACCA_SECRET_KEY=made-up", "settings.retain=30d",
		"serviceMonitor.enabled=true", "serviceMonitor.keySecret=viewer", "serviceMonitor.labels.team=routing", "podAnnotations.a=b",
		"volumes[0].name=ca", "volumes[0].secret.secretName=ca", "volumeMounts[0].name=ca", "volumeMounts[0].mountPath=/ca"}
	output(t, helm(t, "lint", values...))
	byKind, kinds := map[string]manifest{}, []string{}
	for text := range strings.SplitSeq(output(t, helm(t, "template", values...)), "\n---\n") {
		var m manifest
		check(t, yaml.Unmarshal([]byte(text), &m))
		byKind[m.Kind], kinds = m, append(kinds, m.Kind)
	}
	if slices.Sort(kinds); strings.Join(kinds, " ") != "ConfigMap Deployment PodDisruptionBudget Secret Service ServiceMonitor" {
		t.Fatalf("the chart has %v", kinds)
	}

	settings := filepath.Join(t.TempDir(), "attacca.yaml")
	check(t, os.WriteFile(settings, []byte(byKind["ConfigMap"].Data["attacca.yaml"]), 0o600))
	data := t.TempDir()
	harness.MakeKey(t, "root", "--role", "admin", "--data", data)
	node, container := harness.Start(t, harness.Options{Data: data, Args: []string{"--config", settings}}), byKind["Deployment"].Spec.Template.Spec.Containers[0]
	for _, p := range []probe{container.Startup, container.Readiness, container.Liveness} {
		reply, err := http.Get(node.URL + p.Get.Path)
		check(t, err)
		if reply.Body.Close(); reply.StatusCode != http.StatusOK || !strings.Contains(reply.Header.Get("Content-Type"), "json") {
			t.Errorf("the probe of %q got %s", p.Get.Path, reply.Status)
		}
	}
}

func TestTheChartNamesAMistake(t *testing.T) {
	for values, want := range map[string]string{
		"replicas=2":                           "secrets.ATTACCA_DB",
		"existingSecret=mine,replica=2":        "replica",
		"existingSecret=mine,secrets.OTHER=no": "not both",
	} {
		if said, err := helm(t, "template", values).CombinedOutput(); err == nil || !strings.Contains(string(said), want) {
			t.Errorf("%s gave: %s", values, said)
		}
	}
}
