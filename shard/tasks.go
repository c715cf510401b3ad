package shard

import (
	"context"

	"github.com/attacca-engine/attacca/client"
)

// input is that of all three tasks.
type input[P, Item any] struct {
	Param P      `json:"param"`
	Items []Item `json:"items"`
	others
}

// others names the tasks that have the results of other jobs.
type others struct {
	Needs    map[string]string `json:"needs"`
	Upstream []struct {
		Name       string `json:"name"`
		OffsetDays int    `json:"offsetDays"`
		TaskID     string `json:"taskId"`
	} `json:"upstream"`
	client *client.Client
}

type othersKey struct{}

func (o others) into(ctx context.Context, c *client.Client) context.Context {
	o.client = c
	return context.WithValue(ctx, othersKey{}, o)
}

func othersIn(ctx context.Context) others {
	o, _ := ctx.Value(othersKey{}).(others)
	return o
}

// plan is split's output. Workflows that were registered without a description read the settings from it.
type plan[Item any] struct {
	Items             []Item `json:"items"`
	BatchSize         int    `json:"batchSize"`
	MaxConcurrency    int    `json:"maxConcurrency,omitzero"`
	ToleratedFailures int    `json:"toleratedFailures"`
}

// output is that of process, of reduce and of the run.
type output[T any] struct {
	Result T `json:"result"`
}
