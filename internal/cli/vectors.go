package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

type vectorsCommands struct {
	List      listIndexesCommand   `cmd:"" default:"withargs" help:"List the indexes of the built-in vector store."`
	Documents listDocumentsCommand `cmd:"" help:"List an index's documents, oldest first."`
	Delete    deleteVectorsCommand `cmd:"" help:"Delete some of an index's documents, or the whole index."`
}

type listIndexesCommand struct{ target }

func (c *listIndexesCommand) Run(ctx context.Context, out *terminal.Output) error {
	indexes, err := c.Server.VectorIndexes(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		out.JSON(indexes)
		return nil
	}
	rows := [][]string{{"INDEX", "DOCUMENTS", "DIMENSIONS", "METRIC", "CREATED"}}
	for _, x := range indexes {
		rows = append(rows, []string{x.Name, strconv.FormatInt(x.Documents, 10), strconv.Itoa(x.Dimensions), x.DistanceMetric, terminal.Time(x.CreateTime)})
	}
	out.Table(rows)
	return nil
}

// someDocuments is the arguments of a command that picks documents of an index.
type someDocuments struct {
	Index           string `arg:"" help:"The index's name."`
	VectorNamespace string `nonempty:"" help:"Only the documents in this part of the index."`
	DocID           string `name:"doc-id" nonempty:"" help:"Only the documents with this id."`
	target
}

func (s *someDocuments) filter() client.DocumentFilter {
	return client.DocumentFilter{Namespace: s.VectorNamespace, DocID: s.DocID}
}

type listDocumentsCommand struct {
	someDocuments
	Start int `help:"How many to pass over."`
	Limit int `default:"100" help:"How many to list."`
}

func (c *listDocumentsCommand) Run(ctx context.Context, out *terminal.Output) error {
	page, err := c.Server.VectorDocuments(ctx, c.Index, c.filter(), c.Start, c.Limit)
	if err != nil {
		return err
	}
	if c.JSON {
		out.JSON(page)
		return nil
	}
	rows := [][]string{{"DOC ID", "VECTOR NAMESPACE", "UPDATED", "TEXT"}}
	for _, d := range page.Results {
		rows = append(rows, []string{d.DocID, d.Namespace, terminal.Time(d.UpdateTime), fmt.Sprintf("%.60s", strings.Join(strings.Fields(d.Text), " "))})
	}
	out.Table(rows)
	if next := c.Start + len(page.Results); int64(next) < page.TotalHits {
		out.Line("%d of %d; --start %d lists the next", len(page.Results), page.TotalHits, next)
	}
	return nil
}

type deleteVectorsCommand struct {
	someDocuments
	All bool `help:"Delete the index itself, with all its documents."`
}

func (c *deleteVectorsCommand) Run(ctx context.Context, out *terminal.Output) error {
	switch picks := c.filter() != (client.DocumentFilter{}); {
	case picks == c.All:
		return errors.New("give either --all, or --vector-namespace, --doc-id or both")
	case c.All:
		return c.each(ctx, []string{c.Index}, out, "deleted", c.Server.DeleteVectorIndex)
	}
	deleted, err := c.Server.DeleteVectorDocuments(ctx, c.Index, c.filter())
	switch {
	case err != nil:
		return err
	case c.JSON:
		out.JSON(model.DeletedDocuments{Deleted: deleted})
	default:
		out.Line("deleted %d of the documents of %s", deleted, c.Index)
	}
	return nil
}
