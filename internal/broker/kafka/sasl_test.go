package kafka

import (
	"os"
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// No broker outside AWS takes this mechanism, so only its first message is checked. Nothing is dialled.
func TestIAMSignsWithTheSDKsCredentials(t *testing.T) {
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "madeup", "AWS_SECRET_ACCESS_KEY": "secret", "AWS_SESSION_TOKEN": "token", "AWS_PROFILE": "",
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_REGION": "eu-west-1",
	} {
		t.Setenv(name, value)
	}
	mechanism := must(Login{Name: "aws_msk_iam"}.Mechanism())
	_, first, err := mechanism.Authenticate(t.Context(), "broker.invalid:9098")
	if err != nil {
		t.Fatal(err)
	}
	message := jsonv.Raw(first)
	credential := "madeup/" + jsonv.Text(message, "x-amz-date")[:8] + "/eu-west-1/kafka-cluster/aws4_request"
	if mechanism.Name() != MSKIAM || jsonv.Text(message, "x-amz-credential") != credential || jsonv.Text(message, "x-amz-security-token") != "token" {
		t.Errorf("%s begins with %s", mechanism.Name(), first)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
