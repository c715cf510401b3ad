package route

import (
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/attacca-engine/attacca/model"
)

func TestShapesComeFromTheHandlersSignature(t *testing.T) {
	for want, r := range map[string]Route{
		"{false []} {false []}":                  Does("GET /", Viewer, "", nil),
		"{false []} {true []}":                   Returns("GET /", Viewer, "", func(*Request) (string, error) { return "", nil }),
		"{true []} {false []}":                   Takes("PUT /", Admin, "", func(*Request, *string) error { return nil }),
		"{false []} {false [[]model.Task]}":      Writes("GET /", Viewer, "", func(*Request, Writer[[]model.Task]) error { return nil }),
		"{false [model.Key]} {false [int]}":      TakesAndReturns("PUT /", Admin, "", func(*Request, *model.Key) (int, error) { return 0, nil }),
		"{false [int bool]} {false [int []int]}": TakesAndWrites("PUT /", Admin, "", func(*Request, *Raw[Either[int, bool]], Writer[Either[int, []int]]) error { return nil }),
	} {
		if got := fmt.Sprintf("{%t %v} {%t %v}", r.Body.Text, r.Body.JSON, r.Reply.Text, r.Reply.JSON); got != want || r.Body.Bytes || r.Reply.Bytes {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAVariableIsTextUnlessItIsDeclared(t *testing.T) {
	r := Does("GET /a/{status}/{version}", Viewer, "", nil, Flag("all", true), Int("version", 0))
	want := []Param{Required(Text("status")), Required(Int("version", 0)), Flag("all", true)}
	want[0].InPath, want[1].InPath = true, true
	if !reflect.DeepEqual(r.Params, want) {
		t.Errorf("got %+v", r.Params)
	}
}

func TestTraitsAreThoseDeclaredWhateverThePath(t *testing.T) {
	r := Does("GET /api/tasks/poll/{taskId}", Operator, "", nil, Options{Conditional, NoContent})
	if r.Traits != Audited|Conditional|NoContent || Operator.Traits != Audited {
		t.Errorf("got %b", r.Traits)
	}
}

func TestBeforeRefusesWithoutReadingTheBody(t *testing.T) {
	refusal := errors.New("not now")
	r := Takes("PUT /", Admin, "", func(*Request, *int) error { return nil }, Before(func(*Request) error { return refusal }))
	if err := r.Handle(&Request{}); !errors.Is(err, refusal) { // it has no Input, so a read would panic
		t.Errorf("got %v", err)
	}
}
