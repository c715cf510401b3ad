package amqp

import (
	"regexp"
	"strings"
)

var (
	nextURL  = regexp.MustCompile(`,\s*amqps?://`)
	hostList = regexp.MustCompile(`^([^/]*//(?:[^/?#]*@)?)([^/?#]*)(.*)$`)
)

// URLs gives one URL for each host of a setting, which joins whole URLs with commas, or the hosts within one.
func URLs(setting string) (urls []string) {
	marked := nextURL.ReplaceAllStringFunc(setting, func(match string) string { return "\n" + strings.TrimSpace(match[1:]) })
	for url := range strings.SplitSeq(marked, "\n") {
		parts := hostList.FindStringSubmatch(url)
		if parts == nil {
			return append(urls, url) // for the caller to refuse
		}
		for host := range strings.SplitSeq(parts[2], ",") {
			urls = append(urls, parts[1]+strings.TrimSpace(host)+parts[3])
		}
	}
	return urls
}
