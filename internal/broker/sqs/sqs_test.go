package sqs

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/sqs"
)

func TestAQueueURLChoosesOnlyTheRegion(t *testing.T) {
	for url, want := range map[string]string{
		"https://sqs.eu-west-1.amazonaws.com/123456789012/orders.fifo": "eu-west-1",
		"https://sqs.cn-north-1.amazonaws.com.cn/123456789012/orders":  "cn-north-1",
		"https://sqs.eu-west-1.amazonaws.com.invalid/1/orders":         "home",
	} {
		options := sqs.Options{Region: "home"}
		queue{url: url}.inRegion(&options)
		if !queueURL.MatchString(url) || options.Region != want || options.BaseEndpoint != nil {
			t.Errorf("%s: region %s", url, options.Region)
		}
	}
}
