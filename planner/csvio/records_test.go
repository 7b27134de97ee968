package csvio

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTextWithoutQuotesIsReadAsTheLibraryReadsIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.SampledFrom([]string{"a", "é", " ", ",", ",", "\n", "\n", "\r", "\r\n", strings.Repeat("x", 9000)}))
		text := []byte(strings.Join(pieces.Draw(t, "text"), ""))
		ours, library := &unquoted{text: text, separator: ','}, quoted{newReader(text, ',')}
		for {
			got, gotLine, gotErr := ours.next()
			want, wantLine, wantErr := library.next()
			if !slices.Equal(got, want) || gotLine != wantLine || !errors.Is(gotErr, wantErr) {
				t.Fatalf("got %q on line %d (%v), want %q on line %d (%v)", got, gotLine, gotErr, want, wantLine, wantErr)
			}
			if errors.Is(wantErr, io.EOF) {
				return
			}
		}
	})
}
