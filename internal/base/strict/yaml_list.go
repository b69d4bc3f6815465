package strict

import (
	"bytes"
	"errors"
	"io"

	"go.yaml.in/yaml/v3"
)

// pieceItems is how many items of a long list are parsed at a time.
const pieceItems = 256

// longList reads a file that is one long list a piece at a time, since the
// parser's tree takes fifty times the room of its text. Each piece becomes a
// document of its own, which still sees the anchors before it. It reports false
// for any other file, and for one with a problem: those are read whole.
func longList(data []byte) (Node, bool) {
	pieces := cutList(data)
	// These lines mean something else before a document than inside one.
	if len(pieces) == 1 || bytes.Contains(data, []byte("\n%")) || bytes.Contains(data, []byte("\n...")) {
		return Node{}, false
	}
	reader, decoder := newYAMLReader(data), yaml.NewDecoder(io.MultiReader(pieces...))
	list := Node{Kind: List}
	for added := range pieces {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return Node{}, false
		}
		root := document.Content[0]
		if root.Kind != yaml.SequenceNode || root.Style != 0 || root.Column != 1 || root.Anchor != "" {
			return Node{}, false
		}
		raise(root, added)
		piece := reader.read(root, 0)
		if reader.problems != nil {
			return Node{}, false
		}
		list.items = append(list.items, piece.items...)
		if added == 0 {
			list.Line = piece.Line
		}
	}
	return list, errors.Is(decoder.Decode(new(yaml.Node)), io.EOF)
}

// cutList starts a new document at every so many lines that look like an item.
// If one is really inside quotes or brackets, its piece does not parse.
func cutList(data []byte) (pieces []io.Reader) {
	var marker []byte
	cut := func(piece []byte) {
		pieces, marker = append(pieces, io.MultiReader(bytes.NewReader(marker), bytes.NewReader(piece))), []byte("---\n")
	}
	from, at, items := 0, 0, 0
	for line := range bytes.Lines(data) {
		if len(line) > 1 && line[0] == '-' && (line[1] == ' ' || line[1] == '\n' || line[1] == '\r') {
			if items++; items > pieceItems {
				cut(data[from:at])
				from, items = at, 1
			}
		}
		at += len(line)
	}
	cut(data[from:])
	return pieces
}

// raise takes the lines that were added to the file off a tree's line numbers.
func raise(y *yaml.Node, lines int) {
	y.Line -= lines
	for _, child := range y.Content {
		raise(child, lines)
	}
}
