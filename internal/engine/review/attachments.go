package review

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"

	"ocena"
	"ocena/internal/base/attachment"
	"ocena/internal/engine/project"
)

// Attached names a file that the user sent. Just a path stands for one of the first turn.
type Attached struct {
	Path string `json:"path"`
	// Name is the file's own unless it is set.
	Name string `json:"name,omitempty"`
	Turn int    `json:"turn,omitempty"`

	loaded ocena.Attachment
}

// UnmarshalJSON reads a path or an object.
func (a *Attached) UnmarshalJSON(data []byte) error {
	type object Attached
	if data[0] == '"' {
		return json.Unmarshal(data, &a.Path)
	}
	return json.Unmarshal(data, (*object)(a))
}

// attachedIn gives each of a transcript's attachments a place beside the labels,
// since the case's own file may change or go.
func attachedIn(t *ocena.Transcript) (all []Attached) {
	for i := range t.Turns {
		for _, a := range t.Turns[i].Attachments {
			a.Path = attachment.PathIn(path.Join(project.Folder, project.LabelFiles), a)
			all = append(all, Attached{Path: a.Path, Name: a.Name, Turn: i + 1, loaded: a})
		}
	}
	return all
}

// projectOf is the folder that holds evals/ and so a labels file.
func projectOf(file string) string { return filepath.Dir(filepath.Dir(file)) }

func (l *Label) loadAttachments(loader *attachment.Loader) error {
	for i := range l.Attachments {
		a := &l.Attachments[i]
		a.loaded.Path = a.Path
		if err := loader.Load(&a.loaded); err != nil {
			return fmt.Errorf("attachments: %w", err)
		}
		a.loaded.Name = cmp.Or(a.Name, a.loaded.Name)
	}
	return nil
}

// attach gives the label's attachments to the turns of its Transcript.
func (l *Label) attach() error {
	turns := l.Transcript.Turns
	for _, a := range l.Attachments {
		if a.Turn < 0 || a.Turn > len(turns) {
			return fmt.Errorf("attachments: the conversation has no turn %d; its last is %d", a.Turn, len(turns))
		}
		turn := &turns[max(a.Turn, 1)-1]
		turn.Attachments = append(turn.Attachments, a.loaded)
	}
	return nil
}

// writeAttachments puts a new label's files in the project.
func (l *Label) writeAttachments(dir string) error {
	for _, a := range l.Attachments {
		if err := attachment.Write(dir, a.loaded); err != nil {
			return err
		}
	}
	return nil
}
