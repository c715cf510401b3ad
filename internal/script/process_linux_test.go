package script

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/lang/eval"
)

func TestAChildHasNoneOfTheEnvironment(t *testing.T) {
	t.Setenv("PARENT_SECRET", "s")
	child := idleChild(t, newPool(t, Options{}))
	environment, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", child.cmd.Process.Pid))
	if err != nil || !strings.HasPrefix(string(environment), childVariable) || strings.Count(string(environment), "\x00") != 1 {
		t.Errorf("got %q, %v", environment, err)
	}
}

func TestPythonMemoryLimit(t *testing.T) {
	pool := newPool(t, Options{Python: findPython(t)})
	example{source: "return len('x' * 2**29)", kind: eval.MemoryLimit, want: "256 MiB"}.check(t, pool, eval.Python)
}

func TestABusyChildEndsWithItsParent(t *testing.T) {
	const asParent = "SCRIPT_TEST_PARENT"
	if os.Getenv(asParent) != "" {
		child, err := startProcess(t.Context(), eval.JavaScript, Options{Timeout: time.Hour}.withDefaults())
		if err != nil {
			t.Fatal(err)
		}
		if _, err := child.stdin.Write(encodeRequest(opEval, program{source: "for (;;);"}, []byte("{}"))); err != nil {
			t.Fatal(err)
		}
		fmt.Println(child.cmd.Process.Pid)
		time.Sleep(patient)
		return
	}
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), asParent+"=1")
	output, err := parent.StdoutPipe()
	if err == nil {
		err = parent.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	var pid int
	_, err = fmt.Fscan(bufio.NewReader(output), &pid)
	_ = parent.Process.Kill()
	_ = parent.Wait()
	if err != nil {
		t.Fatal(err)
	}
	waitFor(t, func() bool {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return err != nil || strings.Contains(string(stat), ") Z ")
	})
}
