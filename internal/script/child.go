package script

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"github.com/attacca-engine/attacca/internal/base/cache"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jq"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// childVariable makes a process a child. It holds the limits as JSON.
const childVariable = "ATTACCA_SCRIPT_CHILD"

// compiledCacheBytes counts source text. Compiled code is some fifty times larger.
const compiledCacheBytes = 384 << 10

func init() {
	settings, ok := os.LookupEnv(childVariable)
	if !ok {
		return
	}
	// During init this goroutine is locked to its thread, which slows every switch.
	ended := make(chan error)
	go func() { ended <- runChild(settings) }()
	if err := <-ended; !errors.Is(err, io.EOF) {
		fmt.Fprintln(os.Stderr, "script process:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// compiled is a source that is ready to run any number of times.
type compiled interface {
	// reads says which parts of its input the source can reach.
	reads() *reads
	// run returns a jsonv value.
	run(input []byte) (any, *eval.Error)
}

// indexes spares each evaluation the growing of an index.
var indexes = sync.Pool{New: func() any { return new(jsonv.Index) }}

// withIndex indexes an input for as long as use takes.
func withIndex(input []byte, use func(jsonv.Node) (any, *eval.Error)) (any, *eval.Error) {
	const maxKeptBytes = 2 << 20
	index := indexes.Get().(*jsonv.Index)
	if len(input) <= maxKeptBytes {
		defer indexes.Put(index)
	}
	root, err := index.Load(input)
	if err != nil {
		return nil, failure(eval.Thrown, "read the script's input: %v", err)
	}
	return use(root)
}

func compile(prog program) (compiled, *eval.Error) {
	switch prog.language {
	case eval.JavaScript:
		return compileJavaScript(prog.source)
	case eval.Function:
		return compileJavaScript("(function(){" + prog.source + "\n})()")
	case eval.JQ:
		return compileJQ(prog.source)
	case eval.Schema:
		return compileSchema(prog.source)
	default:
		return nil, failure(eval.Syntax, "unknown script language %d", prog.language)
	}
}

// now is the clock of a child's scripts.
var now = time.Now

func stopClockAt(moment time.Time) {
	now = func() time.Time { return moment }
	jq.Now = now
}

type child struct {
	limits   limits
	programs *cache.Cache[program, compiled]
}

// runChild answers requests until its input closes.
func runChild(settings string) error {
	c := child{programs: cache.New[program, compiled](compiledCacheBytes)}
	if err := json.Unmarshal([]byte(settings), &c.limits); err != nil {
		return fmt.Errorf("read %s: %w", childVariable, err)
	}
	signal.Ignore(os.Interrupt, syscall.SIGTERM) // a draining server still needs its children
	time.Local = time.UTC                        // every node gives the same answer
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(200)
	debug.SetMemoryLimit(c.limits.MemoryBytes / 4 * 3)
	confine(c.limits.MemoryBytes)
	watch := startWatchdog(c.limits)

	requests := bufio.NewReader(os.Stdin)
	answer := appendFrame(nil, replyOK, "")
	for {
		if _, err := os.Stdout.Write(answer); err != nil {
			return err
		}
		language, source, err := readFrame(requests, c.limits.MemoryBytes)
		if err == nil && language == setClock {
			stopClockAt(time.UnixMilli(int64(binary.BigEndian.Uint64(source))))
			language, source, err = readFrame(requests, c.limits.MemoryBytes)
		}
		if err != nil {
			return err
		}
		op, input, err := readFrame(requests, c.limits.MemoryBytes)
		if err != nil {
			return err
		}
		watch.begin()
		if result, failed := c.serve(op, program{eval.Language(language), string(source)}, input); failed != nil {
			answer = appendFrame(nil, byte(failed.Kind), failed.Message)
		} else {
			answer = appendFrame(nil, replyOK, result)
		}
		watch.end()
	}
}

func (c *child) serve(op byte, prog program, input []byte) (result []byte, failed *eval.Error) {
	defer func() {
		if cause := recover(); cause != nil {
			failed = failure(eval.Thrown, "the interpreter failed: %v", cause)
		}
	}()
	code, ok := c.programs.Get(prog)
	if !ok {
		if code, failed = compile(prog); failed != nil {
			return nil, failed
		}
		if bytes := prog.bytes(); bytes <= compiledCacheBytes {
			c.programs.Put(prog, code, bytes)
		}
	}
	switch op {
	case opCheck:
		return code.reads().encode(), nil
	case opReview:
		return encodeReview(code), nil
	}
	value, failed := code.run(input)
	if failed != nil {
		return nil, failed
	}
	return encodeResult(value, c.limits.MaxResultBytes)
}
