// Package lang has a package for each small language that users write. None knows of runs, and none does I/O.
//
//   - jsonv holds payloads with their key order and numbers intact; the others work on its values.
//   - wire is the API's lenient JSON, and conceal hides the credentials in it.
//   - expr is ${} templates, jq is jq, and eval is the request and result of a script.
//   - query is the search language, and eventname the names of events.
//   - calendar is cron, waittime a WAIT's duration and until, and cldr the locale data behind times and numbers.
package lang
