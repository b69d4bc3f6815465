package secret

import "strings"

// HideEscaped is Hide for a document, such as a page, whose text went through escape.
func (s *Set) HideEscaped(document string, escape func(string) string) string {
	if s == nil {
		return document
	}
	for _, form := range s.forms {
		document = strings.ReplaceAll(document, escape(form), escape(s.hide.Replace(form)))
	}
	return document
}
