package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/cli/definition"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
)

type exportCommand struct {
	Folder string `arg:"" predictor:"folder" help:"Where to write them. It is made if need be."`
	Prefix string `help:"Only the definitions whose names start with this."`
	Force  bool   `help:"Also replace an edited YAML file, if it holds one definition and the server's differs."`
	DryRun bool   `help:"Report, but write nothing."`
	target
}

func (c *exportCommand) Run(ctx context.Context, out *terminal.Output) error {
	if c.Folder == "" || c.Folder == "-" {
		return errors.New("name a folder to export to")
	}
	stored, err := definition.Stored(ctx, &c.Server, definition.Kinds...)
	if err != nil {
		return err
	}
	// The wrong server or namespace would otherwise empty the folder.
	wanted := slices.DeleteFunc(slices.Clone(stored), func(d *definition.Definition) bool { return !strings.HasPrefix(d.Name, c.Prefix) })
	if len(wanted) == 0 {
		return fmt.Errorf("%s has no definitions to export, so %s is left as it is", c.Server.Address, c.Folder)
	}
	export, err := definition.NewExport(c.Folder, stored, c.Prefix, c.Force)
	if err != nil {
		return err
	}
	for _, d := range wanted {
		if place := d.SpeltCredential(); place != "" {
			out.Note("%s: warning: %s looks like a credential, and is written as ***; every viewer can read it on the server, so move it to ${workflow.secrets.NAME}", d, place)
		}
	}
	return c.write(export, out)
}

var exportRemarks = map[definition.Outcome]string{
	definition.Stale:   ": the server has no %s",
	definition.Differs: ": it does not have the server's %s",
}

func (c *exportCommand) write(export *definition.Export, out *terminal.Output) (err error) {
	var files []definition.Exported
	counts := map[definition.Outcome]int{}
	done := func(file definition.Exported) {
		files = append(files, file)
		counts[file.Outcome]++
		remark := exportRemarks[file.Outcome]
		if remark != "" {
			remark = fmt.Sprintf(remark, file.Definition)
		}
		if !c.JSON && file.Outcome != definition.Current {
			out.Line("%-7s  %s%s", file.Outcome, file.File, remark)
		}
	}
	suffix := ""
	if c.DryRun {
		for _, file := range export.Files {
			done(file)
		}
		suffix = dryRunRemark
	} else {
		err = export.Do(done)
	}
	if c.JSON {
		out.JSON(files)
	} else if err == nil {
		out.Line("%d written, %d removed, %d unchanged%s", counts[definition.Written], counts[definition.Removed], counts[definition.Current], suffix)
	}
	if left := counts[definition.Differs]; left > 0 && err == nil {
		return fmt.Errorf("%s not exported, to spare files that someone has edited: see attacca diff, and then apply or remove them, or add --force",
			terminal.Count(left, "definition"))
	}
	return err
}
