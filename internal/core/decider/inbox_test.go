package decider

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// signal sends a list of NAME/ID, and shows the verdicts and what followed.
func (p *player) signal(list string) string {
	command := new(Deliver)
	for word := range strings.FieldsSeq(list) {
		name, id, _ := strings.Cut(word, "/")
		command.Signals = append(command.Signals, &model.Signal{Name: name, ID: id})
	}
	log := p.do(command)
	var verdicts []string
	for _, answer := range command.Answers {
		verdicts = append(verdicts, string(answer.Verdict))
	}
	return strings.Join(verdicts, " ") + "\n" + log
}

func (p *player) pulled(name string) (ids []string) {
	var output model.PulledMessages
	p.decode(p.play("output "+name), &output)
	for _, message := range output.Messages {
		ids = append(ids, message.ID)
	}
	return ids
}

func started(t *testing.T, tasks string) *player {
	p := &player{memory: newMemory(t)}
	p.play("define {name: w, tasks: [" + strings.ReplaceAll(tasks, "PULL", "type: "+model.TypePull) + "]}")
	p.play("start")
	return p
}

func (p *player) wantPulled(name string, ids ...string) {
	p.t.Helper()
	if got := p.pulled(name); !slices.Equal(got, ids) {
		p.t.Errorf("%s took %v, want %v", name, got, ids)
	}
}

func TestTheOldestPullThatAcceptsASignalTakesIt(t *testing.T) {
	for _, paused := range []bool{false, true} {
		p := started(t, `{ref: fork, type: FORK_JOIN, forkTasks: [[{ref: gone, PULL}], [{ref: first_x, PULL, inputParameters: {name: x}}],
			[{ref: any, PULL}], [{ref: second_x, PULL, inputParameters: {name: x, batchSize: 5}}]]},
			{ref: join, type: JOIN, joinOn: [gone, first_x, any, second_x]}, {ref: rest, PULL, inputParameters: {batchSize: 5}}`)
		p.play("complete gone")
		if paused {
			p.play("budget 4")
			p.play("pause")
		}
		p.play("signal x/1 y/2 y/3 x/4 x/5")
		if paused {
			if !p.named("first_x").Open() {
				t.Error("a paused run consumed a signal")
			}
			for p.play("resume"); p.run.Busy(); {
				p.play("continue")
			}
		}
		p.wantPulled("first_x", "1")
		p.wantPulled("any", "2")
		p.wantPulled("second_x", "4", "5")
		p.wantPulled("rest", "3")
		for key := range p.items {
			if key.kind != state.SeenSignalItems {
				t.Errorf("%v is left", key)
			}
		}
	}
}

func TestAFullInboxRefusesUntilAPullMakesRoom(t *testing.T) {
	p := started(t, `{ref: a}, {ref: pull, PULL, inputParameters: {batchSize: 500}}, {ref: b}`)
	var list string
	for i := range model.MaxSignals {
		list += fmt.Sprint(" x/", i)
	}
	p.play("signal" + list)
	if got := p.play("signal x/late x/7"); got != "FULL DUPLICATE\nno change\n" {
		t.Errorf("got %q", got)
	}
	p.play("complete a")
	if got := p.pulled("pull"); len(got) != maxPullBatch || got[0] != "0" || got[99] != "99" {
		t.Errorf("the pull took %v", got)
	}
	if got := p.play("signal x/late"); got != "ACCEPTED\n" {
		t.Errorf("a refused id must not be remembered, but got %q", got)
	}
}

func TestLargeSignalsWaitInBlobsAndNeverOutgrowAnOutput(t *testing.T) {
	p := started(t, `{ref: a}, {ref: first, PULL, inputParameters: {batchSize: 9}}, {ref: second, PULL, inputParameters: {batchSize: 9}}, {ref: b}`)
	payload := model.Object(`{"a":"` + strings.Repeat("x", pullBytes/2) + `"}`)
	p.do(&Deliver{Signals: []*model.Signal{{Payload: payload}, {Payload: payload}, {Payload: payload}, {}}})
	if len(p.blobs) != 3 {
		t.Errorf("%d blobs wait, want 3", len(p.blobs))
	}
	p.play("complete a")
	for _, name := range []string{"first", "second"} {
		if output := p.play("output " + name); !strings.HasSuffix(output, `"count":2}`) {
			t.Errorf("the output of %s ends in %s", name, output[len(output)-20:])
		}
	}
	if len(p.blobs) != 2 {
		t.Errorf("%d blobs are left, want the 2 outputs", len(p.blobs))
	}
}

func TestASignalCostsTheSameHoweverManyWait(t *testing.T) {
	cost := func(waiting int) [2]int {
		p := started(t, `{ref: first, PULL, inputParameters: {name: x}}, {ref: second, PULL, inputParameters: {name: y}}, {ref: a}`)
		for i := range waiting {
			p.play(fmt.Sprint("signal y/", i))
		}
		p.read = 0
		change := must(p.apply(&Deliver{Signals: []*model.Signal{{Name: "x", ID: "new"}}}))
		p.wantPulled("second", "0")
		return [2]int{p.read, len(change.Items)}
	}
	// Few is still more than a decision reads ahead.
	if few, many := cost(20), cost(300); few != many {
		t.Errorf("rows read and items written: %v with few signals waiting, but %v with many", few, many)
	}
}
