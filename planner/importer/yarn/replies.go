package yarn

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"

	"headroom/planner"
	"headroom/planner/csvio"
	"headroom/planner/importer/source"
)

// Replies names what a ResourceManager is asked for, below /ws/v1/cluster/. Nodes and apps are
// neighbours, since they must agree.
var Replies = []string{"scheduler", "nodes", "apps", "metrics"}

// replies is what the files hold. Each file name is that of the last to hold such a reply.
type replies struct {
	nodes     []nodeJSON
	apps      []appJSON
	scheduler *queueJSON
	metrics   map[string]json.RawMessage

	nodesFile, appsFile, schedulerFile, metricsFile string
}

var (
	replyStart = regexp.MustCompile(`^\s*(--_curl_--\S*)?\s*\{\s*"(nodes"\s*:\s*(null|\{\s*(\}|"node"))|apps"\s*:\s*(null|\{\s*(\}|"app"))|scheduler"\s*:\s*\{\s*"schedulerInfo"|clusterMetrics")`)
	// Some versions of curl print this line before each of several replies.
	curlDivider = regexp.MustCompile(`--_curl_--\S*`)
)

func recognizes(file csvio.File) bool { return replyStart.Match(file.Head(1024)) }

const mostBytes = 512 << 20

func textOf(file csvio.File) ([]byte, error) {
	stream, err := file.Stream()
	if err != nil {
		return nil, err
	}
	var text boundedText
	if _, err = io.Copy(&text, stream); err != nil {
		text.chunks = nil
	}
	return bytes.Join(text.chunks, nil), errors.Join(err, stream.Close())
}

// boundedText gathers a file, and fails as soon as that passes a limit.
type boundedText struct {
	chunks [][]byte
	size   int
	items  source.Items
}

func (t *boundedText) Write(p []byte) (int, error) {
	if t.size += len(p); t.size > mostBytes || !t.items.Add(p) {
		return 0, errors.New("it is past the limit of 512 MB, or of 3 million objects; ask for fewer apps, as with apps?limit=10000")
	}
	t.chunks = append(t.chunks, bytes.Clone(p))
	return len(p), nil
}

// readFile takes in a file of one reply, or of several in a row.
func (all *replies) readFile(file csvio.File, r *source.Reading) {
	refuse := func(format string, args ...any) {
		r.Refuse(planner.Problem{File: file.Name, Message: fmt.Sprintf(format, args...)})
	}
	text, err := textOf(file)
	switch start := bytes.TrimSpace(text); {
	case err != nil:
		refuse("cannot be read: %v", err)
		return
	case len(start) == 0:
		refuse("is empty; if the ResourceManager was on standby, give curl -L to follow it to the active one")
		return
	case start[0] == '<':
		refuse("is XML or a web page, not JSON; ask with curl -H 'Accept: application/json'")
		return
	case bytes.HasPrefix(start, []byte("--_curl_--")):
		text = curlDivider.ReplaceAll(text, nil)
	}
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var reply map[string]json.RawMessage
		err := decoder.Decode(&reply)
		syntax, isSyntax := errors.AsType[*json.SyntaxError](err)
		switch {
		case errors.Is(err, io.EOF):
			return
		case errors.Is(err, io.ErrUnexpectedEOF):
			refuse("stops in the middle of a reply; fetch it again")
		case isSyntax:
			refuse("is not valid JSON on line %d: %v", 1+bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n")), err)
		case err != nil:
			refuse("%v", errNoReply)
		default:
			if err = all.take(reply, file.Name, r); err == nil {
				continue
			}
			refuse("%v", err)
		}
		return
	}
}

var errNoReply = errors.New("is not a ResourceManager's reply; there are /ws/v1/cluster/nodes, apps, scheduler and metrics")

func (all *replies) take(reply map[string]json.RawMessage, file string, r *source.Reading) error {
	if len(reply) == 0 {
		r.Skip("empty answer", "it lists nothing", file)
	}
	for _, key := range slices.Sorted(maps.Keys(reply)) {
		var body struct {
			Node          many[nodeJSON]
			App           many[appJSON]
			SchedulerInfo *queueJSON
			Message       string
		}
		if err := json.Unmarshal(reply[key], &body); err != nil {
			return misread(key, err)
		}
		switch key {
		case "nodes":
			all.nodes, all.nodesFile = append(all.nodes, body.Node...), file
		case "apps":
			all.apps, all.appsFile = append(all.apps, body.App...), file
		case "scheduler":
			if all.scheduler != nil {
				return fmt.Errorf("holds a second scheduler reply, after that in %s; import one cluster at a time", all.schedulerFile)
			} else if all.scheduler, all.schedulerFile = body.SchedulerInfo, file; all.scheduler == nil {
				return errors.New("has a scheduler reply without schedulerInfo")
			}
		case "clusterMetrics":
			if all.metrics != nil {
				return fmt.Errorf("holds a second metrics reply, after that in %s; import one cluster at a time", all.metricsFile)
			}
			all.metricsFile = file
			_ = json.Unmarshal(reply[key], &all.metrics) // it has just been read as an object
		case "RemoteException":
			return fmt.Errorf("holds the ResourceManager's error in place of a reply: %.300q", body.Message)
		default:
			return errNoReply
		}
	}
	return nil
}

func misread(reply string, err error) error {
	if !slices.Contains([]string{"nodes", "apps", "scheduler", "clusterMetrics"}, reply) {
		return errNoReply
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("has a JSON %s at %s.%s, which a ResourceManager does not write there", wrong.Value, reply, wrong.Field)
	}
	return fmt.Errorf("%w, in its %s", err, reply)
}
