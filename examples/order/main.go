// Order gives an order that is already running a risk check, a coupon and a stock hold, and leaves its definition alone.
//
// If the order then fails or is cancelled, the coupon and the stock are given back.
//
//	go run ./examples/order                  # plays one order
//	go run ./examples/order -story decline   # whose payment fails
//	go run ./examples/order -story cancel    # whose customer cancels while the stock is being held
//	go run ./examples/order -work            # only works, on the orders that others start
package main

import (
	"cmp"
	"context"
	"errors"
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
		// A payment that never answered has no output, so the refund names it by its key.
		client.Task("pay_order").As("pay").With("customer", client.Input("customer")).With("price", price).
			UndoWith(client.Task("refund_order").With("payment", client.IdempotencyKey("pay"))),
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
		client.Task("redeem_coupon").With("code", client.Input("coupon")).With("price", price).
			UndoWith(client.Task("return_coupon").With("code", client.Input("coupon"))),
		setPrice(client.Output("redeem_coupon", "price")),
	}},
	{ID: "stock", Before: "pay", Order: 2, Steps: []client.Step{
		client.Task("hold_stock").With("item", client.Input("item")).
			UndoWith(client.Task("release_stock").With("item", client.Input("item"))),
	}},
}

func main() {
	server := flag.String("server", cmp.Or(os.Getenv("ATTACCA_SERVER"), "http://127.0.0.1:8080"), "the server's address")
	story := flag.String("story", "ship", "what becomes of the order: ship, decline or cancel")
	onlyWork := flag.Bool("work", false, "start no order, and work until interrupted")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *server, *story, *onlyWork)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// customers has the customer of each story.
var customers = map[string]string{"ship": "li", "decline": brokeCustomer, "cancel": "li"}

func run(ctx context.Context, server, story string, onlyWork bool) error {
	customer, known := customers[story]
	if !known {
		return fmt.Errorf("there is no story %q: try ship, decline or cancel", story)
	}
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
	var id string
	for name, step := range steps {
		if name == "hold_stock" && story == "cancel" && !onlyWork {
			step = func(ctx context.Context, in details) (details, error) {
				fmt.Println(customer, "cancels")
				if err := c.Cancel(ctx, id, "the customer changed their mind"); err != nil {
					return in, err
				}
				return hold(ctx, in)
			}
		}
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
	id, err = c.Start(ctx, def.Name, map[string]string{"customer": customer, "item": "teapot", "coupon": "SPRING"})
	if err != nil {
		return err
	}
	if err := addSkills(ctx, c, id); err != nil {
		return err
	}

	ctx, stop := context.WithCancel(ctx)
	ended := make(chan error, 1)
	go func() {
		ended <- report(ctx, c, id)
		stop()
	}()
	if err := w.Run(ctx); err != nil {
		stop()
		return err
	}
	return <-ended
}

// report waits for the order's end, and says what became of one that was not shipped.
func report(ctx context.Context, c *client.Client, id string) error {
	failure := c.Await(ctx, id, nil)
	if failure == nil {
		return nil
	}
	run, err := c.Workflow(ctx, id)
	if err != nil || run.Compensation != model.CompensationCompleted {
		return errors.Join(failure, err)
	}
	fmt.Println("the order is", run.Status, "and its compensation", run.Compensation)
	return nil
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
