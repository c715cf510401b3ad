package files

import (
	"crypto/rand"
	"encoding/xml"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/server"
)

// The test looks into the bucket without a key, and the server needs one to write.
const identities = `{"identities": [
	{"name": "attacca", "credentials": [{"accessKey": "test", "secretKey": "test-secret"}], "actions": ["Admin"]},
	{"name": "anonymous", "actions": ["List", "Read"]}]}`

// useOnlyTestCredentials keeps the AWS SDK from looking anywhere else.
func useOnlyTestCredentials() {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "AWS_") {
			os.Unsetenv(name)
		}
	}
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test-secret", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		os.Setenv(name, value)
	}
}

// startS3 runs SeaweedFS with the bucket "files", and returns a function that makes places in it.
func startS3(t *testing.T) func(*testing.T) place {
	weed, dir := testenv.Need(t, "ATTACCA_TEST_SEAWEEDFS"), t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "s3.json"), []byte(identities), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=256",
		"-volume.max=32", "-volume.minFreeSpace=0", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock",
	}
	addresses := map[string]string{}
	for _, flag := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port", "s3.port.grpc"} {
		addresses[flag] = harness.FreeAddress(t)
		_, port, _ := net.SplitHostPort(addresses[flag])
		args = append(args, "-"+flag+"="+port)
	}
	cmd := exec.Command(weed, args...)
	cmd.Dir = dir
	harness.Spawn(t, cmd)
	endpoint := "http://" + addresses["s3.port"]
	harness.Eventually(t, func() error {
		// A folder under /buckets is a bucket, and a first write shows that the volumes are up.
		if err := expect(http.MethodPut, "http://"+addresses["filer.port"]+"/buckets/files/ready", nil); err != nil {
			return err
		}
		return expect(http.MethodGet, endpoint+"/files/ready", nil)
	})
	return func(t *testing.T) place {
		prefix := rand.Text()
		return place{server.Config{Data: t.TempDir(), Files: server.Files{Bucket: "s3://files/" + prefix, Endpoint: endpoint}}, func() []string {
			var found struct {
				Objects []string `xml:"Contents>Key"`
				Uploads []string `xml:"Upload>Key"`
			}
			for _, query := range []string{"list-type=2", "uploads"} {
				if err := expect(http.MethodGet, endpoint+"/files?prefix="+prefix+"/&"+query, &found); err != nil {
					t.Fatal(err)
				}
			}
			return append(found.Objects, found.Uploads...)
		}}
	}
}

func expect(method, url string, into any) error {
	request, err := http.NewRequest(method, url, strings.NewReader("x"))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("%s %s: %s", method, url, response.Status)
	}
	if into == nil {
		return nil
	}
	return xml.NewDecoder(response.Body).Decode(into)
}
