package web

import (
	"bytes"
	"fmt"
	"strings"

	"golang.org/x/net/html"
)

// overrides are the characters that set the direction of all the text after them. One in a name would reverse
// the figures in the rest of its sentence, and markup cannot fence it in, since a sentence arrives as one string.
const overrides = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"

var escapeInText, escapeInJSON = overrideEscaper(`\`), overrideEscaper(`\\`)

func overrideEscaper(backslash string) *strings.Replacer {
	var pairs []string
	for _, r := range overrides {
		pairs = append(pairs, string(r), fmt.Sprintf("%su%04x", backslash, r))
	}
	return strings.NewReplacer(pairs...)
}

// withOverridesShown writes them as escapes, as the terminal does, in a page's text and its charts. What a form sends back keeps them.
func withOverridesShown(page []byte) []byte {
	found := false
	for _, r := range overrides {
		found = found || bytes.Contains(page, []byte(string(r)))
	}
	if !found {
		return page
	}
	var out bytes.Buffer
	tokens, within := html.NewTokenizer(bytes.NewReader(page)), ""
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		text := string(tokens.Raw())
		switch {
		case kind == html.StartTagToken:
			within = tokens.Token().Data
		case kind != html.TextToken:
			within = ""
		case within == "script":
			text = escapeInJSON.Replace(text)
		case within != "textarea" && within != "option":
			text = escapeInText.Replace(text)
		}
		out.WriteString(text)
	}
	return out.Bytes()
}
