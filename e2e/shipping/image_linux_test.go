package shipping

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
)

type image struct {
	root, home string
	Config     struct {
		User                 string
		Env, Entrypoint, Cmd []string
		Volumes              map[string]any
		Healthcheck          struct{ Test []string }
	}
}

// buildImage does it as from a release's archive. This machine's certificates stand in for Alpine's, so nothing is pulled.
func buildImage(t *testing.T) *image {
	need(t, "buildah")
	if os.Geteuid() != 0 {
		testenv.Skip(t, "running the image needs root")
	}
	if os.Getenv("CGO_ENABLED") != "0" {
		testenv.Missing(t, "set CGO_ENABLED to 0, since the image needs a static binary")
	}
	home := t.TempDir()
	inHome := func(program string, args ...string) string {
		cmd := exec.Command(program, args...)
		cmd.Dir = home
		return output(t, cmd)
	}
	buildah := func(args ...string) string {
		return inHome("buildah", append([]string{"--storage-driver=vfs", "--root=" + home + "/images", "--runroot=" + home + "/run"}, args...)...)
	}
	deploy, err := filepath.Abs("../../deploy")
	check(t, err)
	inHome("mkdir", "-p", "archive", "system/var/empty", "system/etc/ssl/certs")
	inHome("chmod", "555", "system/var/empty") // as in Alpine
	inHome("cp", "-r", harness.Binary(t), deploy, "archive")
	inHome("cp", "/etc/ssl/certs/ca-certificates.crt", "system/etc/ssl/certs")
	system := buildah("from", "scratch")
	buildah("copy", system, "system", "/")
	buildah("commit", system, "alpine:3")
	buildah("build", "--pull-never", "--format=docker", "--build-arg=BINARY=archive", "--file=archive/deploy/Dockerfile", "--tag=attacca", "archive")

	built := &image{home: home, root: buildah("mount", buildah("from", "--pull-never", "attacca"))}
	check(t, json.Unmarshal([]byte(buildah("inspect", "--type=image", "attacca")), &struct{ Docker *image }{built}))
	// A new volume starts as a copy of the image's folder, with its owner.
	for folder := range built.Config.Volumes {
		inHome("cp", "-a", built.root+folder, ".")
	}
	inHome("mkdir", "-p", built.root+"/proc", built.root+"/dev") // as a container runtime does
	return built
}

// command runs a program of the image as its user, with a read-only root, on this machine's network.
func (i *image) command(variable string, args ...string) *exec.Cmd {
	script := `set -e; IMAGE_PATH=$PATH; PATH=/usr/sbin:/usr/bin:/sbin:/bin
		mount --bind -o ro "$ROOT" "$ROOT"; mount -t proc proc "$ROOT/proc"; mount --rbind /dev "$ROOT/dev"
		for volume in $VOLUMES; do mount --bind "$HOME$volume" "$ROOT$volume"; done
		chroot=$(command -v chroot); PATH=$IMAGE_PATH; exec "$chroot" --userspec="$USER" "$ROOT" "$@"`
	cmd := exec.Command("unshare", append([]string{"--mount", "/bin/sh", "-c", script, "sh"}, args...)...)
	cmd.Env = slices.Concat(i.Config.Env, []string{
		variable, "ROOT=" + i.root, "HOME=" + i.home, "USER=" + i.Config.User, "VOLUMES=" + strings.Join(slices.Collect(maps.Keys(i.Config.Volumes)), " "),
	})
	return cmd
}

const scripted = `{"name": "scripted", "outputParameters": {"hour": "${zone.output.result}"}, "tasks": [{"name": "zone", "taskReferenceName": "zone", "type": "INLINE",
	"inputParameters": {"evaluatorType": "javascript", "expression": "new Date(0).toLocaleTimeString('en-GB', {timeZone: 'Asia/Tokyo'})"}}]}`

func TestTheImageServesAsItsOwnUserOnAReadOnlyRoot(t *testing.T) {
	built, address := buildImage(t), harness.FreeAddress(t)
	attacca := func(args ...string) *exec.Cmd {
		return built.command("ATTACCA_LISTEN="+address, slices.Concat(built.Config.Entrypoint, args)...)
	}
	healthy := func() error {
		return built.command("ATTACCA_SERVER="+address, built.Config.Healthcheck.Test[1:]...).Run()
	}
	if strings.HasPrefix(built.Config.User, "0:") || healthy() == nil {
		t.Fatalf("the user is %s, or the image is healthy with no server", built.Config.User)
	}
	client := harness.NewClient(t, "http://"+address)
	client.Key = output(t, attacca("keys", "create", "root", "--role", "admin"))

	var id string
	for range 2 {
		server := harness.Spawn(t, attacca(built.Config.Cmd...))
		harness.Eventually(t, healthy)
		if id == "" {
			client.Register(scripted)
			client.Must(http.MethodPut, "/secrets/made-up", "value", nil)
			id = client.MustStart("scripted", nil)
		}
		if run := client.AwaitEnd(id); run.Output["hour"] != "09:00:00" {
			t.Errorf("got %+v", run)
		}
		output(t, attacca("backup", fmt.Sprintf("/tmp/backup-%d", server.PID())))
		if server.Signal(syscall.SIGTERM); server.Wait() != 0 {
			t.Error("the server did not stop cleanly")
		}
	}
}
