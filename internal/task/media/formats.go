package media

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"mime"
	"net/http"
	"strconv"
	"strings"
)

var audioTypes = map[string]string{"mp3": "audio/mpeg", "opus": "audio/ogg", "aac": "audio/aac", "flac": "audio/flac", "wav": "audio/wav", "pcm": "audio/pcm"}

func (j *job) decode(text string) ([]byte, error) {
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil, fmt.Errorf("the provider %s sent data that is not in Base64: %w", j.endpoint.Name, err)
	}
	return data, nil
}

// addImage goes by the content, since a provider may ignore the format that it was asked for.
func (j *job) addImage(ctx context.Context, data []byte) error {
	mimeType := http.DetectContentType(data)
	extension, isImage := strings.CutPrefix(mimeType, "image/")
	switch {
	case isImage:
	case j.OutputFormat == "svg" && bytes.Contains(data, []byte("<svg")):
		mimeType, extension = "image/svg+xml", "svg"
	default:
		return fmt.Errorf("the provider %s sent no image, but %d bytes of %s", j.endpoint.Name, len(data), mimeType)
	}
	return j.store(ctx, mimeType, extension, data)
}

// addSpeech puts a WAV header before bare samples, which no player can open, unless the task asks for those.
func (j *job) addSpeech(ctx context.Context, contentType string, data []byte) error {
	mimeType, parameters, _ := mime.ParseMediaType(contentType)
	subtype, isAudio := strings.CutPrefix(mimeType, "audio/")
	switch {
	case !isAudio || len(data) == 0:
		return fmt.Errorf("the provider %s sent no audio, but %d bytes of %.100q", j.endpoint.Name, len(data), contentType)
	case subtype != "l16" && subtype != "pcm":
		return j.store(ctx, mimeType, extensionOf(mimeType), data)
	case j.ResponseFormat == "pcm":
		return j.store(ctx, contentType, "pcm", data)
	}
	return j.store(ctx, audioTypes["wav"], "wav", wav(data, numberOr(parameters["rate"], 24000), numberOr(parameters["channels"], 1)))
}

func extensionOf(mimeType string) string {
	for extension, known := range audioTypes {
		if known == mimeType {
			return extension
		}
	}
	return "audio"
}

func numberOr(text string, otherwise uint32) uint32 {
	if number, err := strconv.ParseUint(text, 10, 24); err == nil && number > 0 {
		return uint32(number)
	}
	return otherwise
}

// wav wraps little-endian samples of 16 bits.
func wav(samples []byte, rate, channels uint32) []byte {
	const formatBytes, pcm, sampleBytes = 16, 1, 2
	size := uint32(len(samples))
	var out []byte
	for _, field := range []any{
		[]byte("RIFF"), 20 + formatBytes + size, []byte("WAVEfmt "), uint32(formatBytes),
		uint16(pcm), uint16(channels), rate, rate * channels * sampleBytes, uint16(channels * sampleBytes), uint16(8 * sampleBytes),
		[]byte("data"), size, samples,
	} {
		out, _ = binary.Append(out, binary.LittleEndian, field) // each has a fixed size
	}
	return out
}
