package catalog

import (
	"context"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// Workflows returns the JSON of every version of every workflow, by name and version.
// A classifier that is not empty selects among them, in any case.
func (c *Catalog) Workflows(ctx context.Context, classifier string) ([]model.Raw, error) {
	documents, err := c.all(ctx, store.WorkflowDefs)
	if err != nil || classifier == "" {
		return bodies(documents), err
	}
	var selected []model.Raw
	for _, document := range documents {
		metadata, _ := jsonv.Member(jsonv.Raw(document.Body), "metadata")
		if strings.EqualFold(classify(metadata), classifier) {
			selected = append(selected, document.Body)
		}
	}
	return selected, nil
}

// Classifier returns the group of a definition and its runs: metadata.classifier if that is
// set, else "agent" if an agent SDK made the definition, else "workflow".
func Classifier(def *model.WorkflowDef) string { return classify(jsonv.NewDoc(def.Metadata)) }

func classify(metadata any) string {
	if name := jsonv.Text(metadata, "classifier"); strings.TrimSpace(name) != "" {
		return name
	}
	for _, mark := range []string{"agent_sdk", "agentDef"} {
		if value, _ := jsonv.Member(metadata, mark); !jsonv.IsNull(value) {
			return "agent"
		}
	}
	return "workflow"
}

// LatestWorkflows returns the JSON of each workflow's highest version, by name.
func (c *Catalog) LatestWorkflows(ctx context.Context) ([]model.Raw, error) {
	documents, err := c.all(ctx, store.WorkflowDefs)
	return bodies(highest(documents)), err
}

// WorkflowNames lists each workflow once, in order.
func (c *Catalog) WorkflowNames(ctx context.Context) ([]string, error) {
	documents, err := c.all(ctx, store.WorkflowDefs)
	return slice.Map(highest(documents), func(document store.Document) string { return document.Name }), err
}

// Versions lists one workflow's versions in ascending order. An unknown workflow has none.
func (c *Catalog) Versions(ctx context.Context, name string) ([]model.DefSummary, error) {
	documents, err := c.versions(ctx, store.WorkflowDefs, name)
	if err != nil {
		return nil, err
	}
	versions, err := summarize(documents)
	return versions[name], err
}

// AllVersions is Versions for every workflow.
func (c *Catalog) AllVersions(ctx context.Context) (map[string][]model.DefSummary, error) {
	documents, err := c.all(ctx, store.WorkflowDefs)
	if err != nil {
		return nil, err
	}
	return summarize(documents)
}

// TaskDefs returns the JSON of every task definition, by name.
func (c *Catalog) TaskDefs(ctx context.Context) ([]model.Raw, error) {
	documents, err := c.all(ctx, store.TaskDefs)
	return bodies(documents), err
}

func bodies(documents []store.Document) []model.Raw {
	return slice.Map(documents, func(document store.Document) model.Raw { return document.Body })
}

// highest keeps the last document of each name.
func highest(documents []store.Document) []store.Document {
	var kept []store.Document
	for i, document := range documents {
		if i+1 == len(documents) || documents[i+1].Name != document.Name {
			kept = append(kept, document)
		}
	}
	return kept
}

func summarize(documents []store.Document) (map[string][]model.DefSummary, error) {
	versions := map[string][]model.DefSummary{}
	for _, document := range documents {
		summary, err := decode[model.DefSummary](document)
		if err != nil {
			return nil, err
		}
		versions[document.Name] = append(versions[document.Name], *summary)
	}
	return versions, nil
}
