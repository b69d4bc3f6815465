package chat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// decoder turns JSON into messages, and keeps account of what it did not read.
// Its methods go on after an error, and it keeps the first of each kind.
type decoder struct {
	// err is input that is wrong in its format.
	err error
	// unread is input that no format defines, and that could hold a tool call.
	unread error
	// mentions are the calls that were seen outside the places for calls. Each
	// has to be a repetition of one that was read.
	mentions []Mention
	// question, if known, keeps the history of a conversation out of the mentions.
	question *Question
	// inSpan is set for the values of spans, which store lists of parts as text.
	inSpan bool
}

func (d *decoder) fail(format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf(format, args...)
	}
}

func (d *decoder) leave(format string, args ...any) {
	if d.unread == nil {
		d.unread = fmt.Errorf(format, args...)
	}
}

// account settles the members of o that have not been read. A plain value is
// harmless, and so is a remark. Anything else could be a call in a shape of its own.
func (d *decoder) account(o object) {
	for _, m := range o {
		if !m.read && !isPlain(m.value) && !isRemark(m.key) {
			d.leave("has the key %q, which ocena cannot read and which could hold a tool call: %s",
				Headline(m.key), oneLine(m.value.Raw))
		}
	}
	d.glance(o)
}

// glance settles the rest of an object whose keys are free, such as an event of
// the agent's own. Only what has the shape of a call matters there.
func (d *decoder) glance(o object) {
	d.mentionObject(o, false)
	for i := range o {
		o[i].read = true
	}
}

// glanceAt is glance for the values of some keys.
func (d *decoder) glanceAt(o object, keys ...string) {
	for _, key := range keys {
		d.mention(o.take(key), false)
	}
}

// isPlain reports whether a value is too simple to be a call: a word, numbers,
// or an object of words and numbers that names nothing.
func isPlain(value gjson.Result) bool {
	switch value = Decode(value); {
	case value.IsArray():
		return !strings.Contains(value.Raw, `"`)
	case value.IsObject():
		o := members(value)
		return !o.holds(nameKeys...) && !slices.ContainsFunc(o, func(m member) bool {
			return Decode(m.value).Type == gjson.JSON
		})
	}
	return true
}

// remarks are the keys, as plainKey writes them, under which the formats say
// something about a message: who wrote it, how, at what cost, and on what grounds.
var remarks = strings.Fields(`
	metadata meta options properties headers tags origin author user agent model caller
	messagemetadata providermetadata callprovidermetadata resultprovidermetadata responsemetadata custommetadata
	partmetadata videometadata audiometadata imagemetadata speechmetadata documentmetadata spreadsheetmetadata
	experimentalprovidermetadata toolmetadata cachemetadata nodeinfo longrunningtoolids
	provideroptions providerdetails vendordetails providerdata providerspecificfields additionalproperties extracontent
	cachecontrol contextmanagement encryptedvalue stopdetails incompletedetails
	usage usagemetadata tokenusage totalusage metrics timings logprobs toplogprobs logprobsresult
	annotations citations citationsdelta citationmetadata groundingmetadata urlcontextmetadata sources searchresults
	safetyratings feedback promptfeedback contentfilterresults promptfilterresults
	reasoning reasoningcontent reasoningdetails reasoningitems thinking thinkingblocks thought thoughts`)

func isRemark(key string) bool { return slices.Contains(remarks, plainKey(key)) }

func isReasoning(word string) bool {
	word = strings.ToLower(word)
	return strings.Contains(word, "reasoning") || strings.Contains(word, "thinking") || strings.Contains(word, "thought")
}

func plainKey(key string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(key, "_", ""), "-", ""))
}

func oneLine(text string) string { return Headline(strings.Join(strings.Fields(Excerpt(text)), " ")) }
