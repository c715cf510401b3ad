// Package exported keeps the files that attacca test reads in step with the programs that make their definitions.
package exported

import (
	"context"
	"fmt"

	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/definition"
)

// PrintDiff prints how exported.yaml differs from a server's definitions, as attacca diff does.
func PrintDiff(url string) {
	definitions, err := definition.Load([]string{"exported.yaml"}, nil)
	if err != nil {
		panic(err)
	}
	server, err := connect.To(url)
	if err != nil {
		panic(err)
	}
	defer server.Close()
	plan, err := definition.NewPlan(context.Background(), server, definitions)
	if err != nil {
		panic(err)
	}
	for _, change := range plan.Changes {
		if change.Action != definition.Unchanged {
			fmt.Println(change.Diff())
		}
	}
}
