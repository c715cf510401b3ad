package cli

import (
	"github.com/attacca-engine/attacca/internal/cli/schema"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
)

type schemaCommand struct{}

func (schemaCommand) Run(out *terminal.Output) error {
	out.JSON(schema.Of())
	return nil
}
