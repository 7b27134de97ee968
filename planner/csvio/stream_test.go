package csvio

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestAStreamIsUTF8HoweverTheFileWasSaved(t *testing.T) {
	const text = `{"name": "café"}`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write(utf16); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{"plain": []byte(text), "marked": []byte("\ufeff" + text), "UTF-16": utf16, "gzipped": packed.Bytes()} {
		onDisk := File{Open: func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil }}
		for _, file := range []File{{Data: data}, onDisk} {
			stream, err := file.Stream()
			if err != nil {
				t.Fatal(name, err)
			}
			if got, err := io.ReadAll(stream); string(got) != text || err != nil {
				t.Errorf("%s: read %q, %v", name, got, err)
			}
		}
		if head := (File{Data: data}).Head(7); string(head) != `{"name"` {
			t.Errorf("%s: the head is %q", name, head)
		}
	}
}

func TestAGzipIsMeasuredOverAllItsMembers(t *testing.T) {
	var member bytes.Buffer
	w := gzip.NewWriter(&member)
	if _, err := w.Write(make([]byte, 1<<20)); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	if three := bytes.Repeat(member.Bytes(), 3); unpacksPast(three, 3<<20) || !unpacksPast(three, 3<<20-1) {
		t.Error("3 MiB are not measured as that")
	}
}
