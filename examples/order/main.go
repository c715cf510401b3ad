// Order gives an order that is already running a risk check, a coupon and a stock hold, and leaves its definition alone.
//
//	go run ./examples/order         # plays one order
//	go run ./examples/order -work   # only works, on the orders that others start
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/worker"
)

// The definition knows nothing of skills. It only reads the price from a variable.
var order = client.Workflow{
	Name: "shop_order",
	Steps: []client.Step{
		client.Task("create_order").As("create").With("item", client.Input("item")),
		setPrice(client.Output("create", "price")),
		client.Task("pay_order").As("pay").With("price", price),
		client.Task("ship_order").As("ship").With("item", client.Input("item")),
	},
}

const price = "${workflow.variables.price}"

func setPrice(to string) client.Step {
	return client.System(model.TypeSetVariable, "set_price").With("price", to)
}

var skills = []client.Skill{
	{ID: "risk", Before: "pay", Steps: []client.Step{
		client.Task("check_risk").With("customer", client.Input("customer")).With("price", price),
	}},
	// An expired coupon should not cost the sale, so this one may fail.
	{ID: "coupon", Before: "pay", Order: 1, Optional: true, Steps: []client.Step{
		client.Task("redeem_coupon").With("code", client.Input("coupon")).With("price", price),
		setPrice(client.Output("redeem_coupon", "price")),
	}},
	{ID: "stock", After: "pay", Steps: []client.Step{client.Task("hold_stock").With("item", client.Input("item"))}},
}

func main() {
	server := flag.String("server", "http://127.0.0.1:8080", "the server's address")
	onlyWork := flag.Bool("work", false, "start no order, and work until interrupted")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *server, *onlyWork)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, server string, onlyWork bool) error {
	c, err := client.New(server, client.WithKey(os.Getenv("ATTACCA_KEY")))
	if err != nil {
		return err
	}
	defer c.Close()
	def, err := order.Build()
	if err != nil {
		return err
	}
	w, wanted := worker.New(c, worker.Options{}), client.Definitions{Workflows: []*model.WorkflowDef{def}}
	for name, step := range steps {
		worker.Handle(w, name, step)
		wanted.Tasks = append(wanted.Tasks, worker.NewTaskDef(name))
	}
	if err := c.Ensure(ctx, wanted); err != nil {
		return err
	}
	if onlyWork {
		return w.Run(ctx)
	}

	// No worker is up yet, so the order stands at its first task when the skills arrive.
	id, err := c.Start(ctx, def.Name, map[string]string{"customer": "li", "item": "teapot", "coupon": "SPRING"})
	if err != nil {
		return err
	}
	if err := addSkills(ctx, c, id); err != nil {
		return err
	}

	ctx, stop := context.WithCancel(ctx)
	ended := make(chan error, 1)
	go func() {
		ended <- c.Await(ctx, id, nil)
		stop()
	}()
	if err := w.Run(ctx); err != nil {
		stop()
		return err
	}
	return <-ended
}

func addSkills(ctx context.Context, c *client.Client, id string) error {
	var list []*model.Skill
	for _, skill := range skills {
		built, err := skill.Build()
		if err != nil {
			return err
		}
		list = append(list, built)
	}
	answers, err := c.AddSkills(ctx, id, list...)
	for _, answer := range answers {
		fmt.Println("skill", answer.ID, answer.Verdict)
	}
	return err
}
