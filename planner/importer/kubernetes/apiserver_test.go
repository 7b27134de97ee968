package kubernetes_test

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"headroom/planner"
	"headroom/planner/importer"
	"headroom/planner/importer/importtest"
	"headroom/planner/importer/kubernetes"
	"headroom/planner/importer/kubernetes/apiserver"
)

// cluster is a real API server and its etcd, on loopback. No controller or kubelet runs.
type cluster struct {
	t               *testing.T
	url, etcd, dir  string
	kubeconfig      string
	asAdministrator *http.Client
}

func freePort() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	must(0, listener.Close())
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

func write(dir, name, text string) string {
	must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	return filepath.Join(dir, name)
}

// kubeconfig has a context for each user, whose token is its name. The first is the current one.
func kubeconfig(dir, cluster string, users ...string) string {
	text := fmt.Sprintf("current-context: %s\nclusters: [{name: c, cluster: {%s}}]\n", users[0], cluster)
	var contexts, accounts []string
	for _, user := range users {
		contexts = append(contexts, fmt.Sprintf("{name: %s, context: {cluster: c, user: %[1]s}}", user))
		accounts = append(accounts, fmt.Sprintf("{name: %s, user: {token: %[1]s}}", user))
	}
	return write(dir, "kubeconfig", text+"contexts: ["+strings.Join(contexts, ",")+"]\nusers: ["+strings.Join(accounts, ",")+"]\n")
}

func (c *cluster) start(program string, args ...string) {
	command, log := exec.Command(program, args...), must(os.Create(filepath.Join(c.dir, program+".log")))
	command.Stdout, command.Stderr, command.Env = log, log, []string{}
	must(0, command.Start())
	c.t.Cleanup(func() {
		_, _, _ = command.Process.Kill(), command.Wait(), log.Close()
		if text := must(os.ReadFile(log.Name())); c.t.Failed() {
			c.t.Logf("%s: %s", program, text[max(0, len(text)-1500):])
		}
	})
}

func startCluster(t *testing.T) *cluster {
	for _, program := range []string{"etcd", "kube-apiserver"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not on the PATH; .ci/run installs it", program)
		}
	}
	port, peer := freePort(), "http://127.0.0.1:"+freePort()
	c := &cluster{t: t, url: "https://127.0.0.1:" + port, etcd: "http://127.0.0.1:" + freePort(), dir: t.TempDir()}
	c.start("etcd", "--data-dir", filepath.Join(c.dir, "data"), "--unsafe-no-fsync", "--listen-client-urls", c.etcd, "--advertise-client-urls", c.etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)
	key := write(c.dir, "key", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(must(rsa.GenerateKey(rand.Reader, 2048)))})))
	c.start("kube-apiserver", "--etcd-servers", c.etcd, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port", port, "--cert-dir", c.dir,
		"--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24", "--authorization-mode=RBAC", "--disable-admission-plugins=ServiceAccount",
		"--watch-cache=false", // so that compacting etcd expires a token at once
		"--token-auth-file", write(c.dir, "tokens", "admin,admin,1,system:masters\nviewer,viewer,2\nnobody,nobody,3\n"),
		"--service-account-issuer", c.url, "--service-account-key-file", key, "--service-account-signing-key-file", key)
	c.kubeconfig = kubeconfig(c.dir, "server: '"+c.url+"', certificate-authority: apiserver.crt", "admin", "viewer", "nobody", "stranger")
	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		client, err := rest.HTTPClientFor(&rest.Config{BearerToken: "admin", TLSClientConfig: rest.TLSClientConfig{CAFile: filepath.Join(c.dir, "apiserver.crt")}})
		if c.asAdministrator = client; err == nil {
			if _, err := c.send(http.MethodGet, c.url+"/readyz", ""); err == nil {
				return c
			}
		}
	}
	t.Fatal("the API server did not become ready")
	return nil
}

func (c *cluster) send(method, url, body string) (string, error) {
	request := must(http.NewRequest(method, url, strings.NewReader(body)))
	request.Header.Set("Content-Type", "application/yaml")
	reply, err := c.asAdministrator.Do(request)
	if err != nil {
		return "", err
	}
	text := string(must(io.ReadAll(reply.Body)))
	if must(0, reply.Body.Close()); reply.StatusCode >= 300 {
		return "", fmt.Errorf("%s %s: %s", method, url, text)
	}
	return text, nil
}

func (c *cluster) do(method, path, body string) string {
	c.t.Helper()
	text, err := c.send(method, c.url+path, body)
	if err != nil {
		c.t.Fatal(err)
	}
	return text
}

// expireTokens has etcd forget all but the present.
func (c *cluster) expireTokens() {
	etcd := func(call, body string) string {
		reply, err := http.Post(c.etcd+"/v3/kv/"+call, "application/json", strings.NewReader(body))
		must(0, err)
		text := must(io.ReadAll(reply.Body))
		must(0, reply.Body.Close())
		return string(text)
	}
	_, revision, _ := strings.Cut(etcd("range", `{"key": "AA=="}`), `"revision":"`)
	revision, _, _ = strings.Cut(revision, `"`)
	etcd("compaction", `{"physical": true, "revision": `+revision+`}`)
}

// fetch calls between after each page.
func fetch(t *testing.T, kubeconfig, contextName string, between func(path string, err error)) (outcome, error) {
	client := must(apiserver.New(kubeconfig, contextName, time.Minute))
	client.PageSize = 2
	format, err := kubernetes.Fetch(t.Context(), func(ctx context.Context, path, token string) ([]byte, error) {
		page, err := client.Page(ctx, path, token)
		if between != nil {
			between(path, err)
		}
		return page, err
	}, func(string, int64, int64) {})
	if err != nil {
		return outcome{}, err
	}
	imported, err := importer.Fetched(format).Import(planner.Book{}, nil, importer.Options{})
	return replayed(t, imported, err), nil
}

func TestARealAPIServer(t *testing.T) {
	const pods, rbac = "/api/v1/namespaces/shop/pods", "/apis/rbac.authorization.k8s.io/v1/"
	c := startCluster(t)
	create := func(path string, o fmt.Stringer) { c.do(http.MethodPost, path, o.String()) }
	web := func(name string) object {
		return podOf(name, "n1", "containers: [{name: a, image: a, resources: {limits: {cpu: 500m, memory: 1.2Gi}}}]").labelled("pod-template-hash: 75b66db9b9").
			withMeta("ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-75b66db9b9, uid: u, controller: true}]")
	}
	create("/api/v1/namespaces", object{kind: "Namespace", meta: "name: shop"})
	for _, name := range []string{"n1", "n2", "n3"} {
		create("/api/v1/nodes", node(name, usual+", pods: 110").withStatus("conditions: [{type: Ready, status: 'True'}]"))
	}
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		create(pods, web(name))
	}
	create("/api/v1/namespaces/shop/resourcequotas", inShop("ResourceQuota", "q").withSpec("hard: {requests.cpu: 10}"))
	create("/apis/autoscaling/v2/namespaces/shop/horizontalpodautoscalers",
		inShop("HorizontalPodAutoscaler", "web").withSpec("scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 9"))
	c.do(http.MethodPost, rbac+"clusterroles", "metadata: {name: viewer}\nrules: [{apiGroups: [''], resources: [nodes, pods], verbs: [list]}]")
	c.do(http.MethodPost, rbac+"clusterrolebindings", "metadata: {name: viewer}\nroleRef: {kind: ClusterRole, name: viewer}\nsubjects: [{kind: User, name: viewer}]")

	t.Run("is read page by page", func(t *testing.T) {
		pages := 0
		o := must(fetch(t, c.kubeconfig, "", func(string, error) { pages++ }))
		same(t, "pages", pages, 2+3+1+1)
		o.Has(planner.Hosts, "name state max_replicas", "n1,active,110", "n2,active,110", "n3,active,110")
		o.Has(planner.Workloads, "name replicas cpu_millicore memory_mib autoscaler_max", "shop.web,5,500,1229,9")
		o.Has(planner.Quotas, "product cpu_millicore", "shop,10000")
		same(t, "warnings", len(o.Imported.Warnings), 0)
		o.stands()

		var saved []string
		for _, path := range []string{"/api/v1/nodes", pods, "/api/v1/resourcequotas", "/apis/autoscaling/v2/horizontalpodautoscalers"} {
			saved = append(saved, c.do(http.MethodGet, path, ""))
		}
		same(t, "the plan from saved replies", into(t, planner.Book{}, nil, saved...).Plan.Book.Digest(), o.Plan.Book.Digest())
	})
	t.Run("refuses in its own words", func(t *testing.T) {
		_, err := fetch(t, c.kubeconfig, "nobody", nil)
		importtest.Contains(t, fmt.Sprint(err), `listing nodes: nodes is forbidden: User "nobody" cannot list`)
		_, err = fetch(t, c.kubeconfig, "stranger", nil)
		importtest.Contains(t, fmt.Sprint(err), "Unauthorized")
		_, err = fetch(t, kubeconfig(t.TempDir(), "server: '"+c.url+"'", "admin"), "", nil)
		importtest.Contains(t, fmt.Sprint(err), "certificate")
	})
	t.Run("need not show quotas", func(t *testing.T) {
		o := must(fetch(t, c.kubeconfig, "viewer", nil))
		o.Says(`resourcequotas: are left out, as the server says: resourcequotas is forbidden: User "viewer"`)
		same(t, "replicas", o.Summary.Replicas, 5)
	})
	t.Run("is read again once a token expires", func(t *testing.T) {
		var replaced bool
		var failures []error
		o := must(fetch(t, c.kubeconfig, "", func(path string, err error) {
			if err != nil {
				failures = append(failures, err)
			}
			if strings.HasSuffix(path, "/pods") && !replaced {
				replaced = true
				c.do(http.MethodDelete, pods+"/a?gracePeriodSeconds=0", "")
				create(pods, web("z"))
				c.expireTokens()
			}
		}))
		importtest.Contains(t, fmt.Sprint(failures), "too old")
		same(t, "replicas", o.Summary.Replicas, 5)
		same(t, "whether a pod came twice", strings.Contains(o.Said(), "Skipped"), false)
	})
}
