package api

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/attacca-engine/attacca/internal/lang/conceal"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// The send methods take a call's results as they come: given an error, they send nothing and return it.

// Header values are shared between replies, to spare an allocation each.
var (
	jsonType = []string{"application/json"}
	textType = []string{"text/plain;charset=UTF-8"}
)

// write sends a whole reply. A failure means that the client has gone, and there is nobody to tell.
func (c *call) write(status int, contentType []string, body []byte) {
	if c.hidesCredentials() && slices.Equal(contentType, jsonType) {
		body = conceal.JSON(body)
	}
	if len(body) > maxPooledBytes && status == http.StatusOK {
		if err := c.holdReply(len(body)); err != nil {
			c.fail(err)
			return
		}
	}
	if status != http.StatusNoContent {
		c.writer.Header()["Content-Length"] = []string{strconv.Itoa(len(body))}
	}
	c.begin(status, contentType)
	if len(body) > 0 {
		_, _ = c.writer.Write(body)
	}
}

// begin sends a reply's headers.
func (c *call) begin(status int, contentType []string) {
	c.replied = status
	if contentType != nil {
		c.writer.Header()["Content-Type"] = contentType
	}
	c.writer.WriteHeader(status)
	// The client's time begins now, however long the call has waited. Only a test's recorder has no deadline to set.
	_ = http.NewResponseController(c.writer).SetWriteDeadline(time.Now().Add(c.Limits.ClientTimeout))
}

func (c *call) sendVoid(err error) error {
	if err == nil {
		c.write(http.StatusOK, nil, nil)
	}
	return err
}

func (c *call) sendNoContent(err error) error {
	if err == nil {
		c.write(http.StatusNoContent, nil, nil)
	}
	return err
}

func (c *call) sendText(text string, err error) error {
	if err == nil {
		c.out = append(c.out[:0], text...)
		c.write(http.StatusOK, textType, c.out)
	}
	return err
}

// sendRaw trusts that raw is JSON.
func (c *call) sendRaw(raw model.Raw, err error) error {
	if err == nil {
		c.write(http.StatusOK, jsonType, raw)
	}
	return err
}

func (c *call) sendJSON(value any, err error) error {
	if err != nil {
		return err
	}
	return c.sendStatus(http.StatusOK, value)
}

func (c *call) sendStatus(status int, value any) error {
	body, err := wire.Encode(value)
	if err == nil {
		c.write(status, jsonType, body)
	}
	return err
}

func (c *call) sendList(items []model.Raw, err error) error {
	if err != nil {
		return err
	}
	c.out = appendList(c.out[:0], items)
	return c.sendRaw(c.out, nil)
}

func (c *call) sendPage(page *model.SearchResult[model.Raw], err error) error {
	if err != nil {
		return err
	}
	out := strconv.AppendInt(append(c.out[:0], `{"totalHits":`...), page.TotalHits, 10)
	c.out = append(appendList(append(out, `,"results":`...), page.Results), '}')
	return c.sendRaw(c.out, nil)
}

func appendList(out []byte, items []model.Raw) []byte {
	size := len("[]}")
	for _, item := range items {
		size += len(item) + len(",")
	}
	out = append(slices.Grow(out, size), '[')
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, item...)
	}
	return append(out, ']')
}
