package install

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"software.sslmate.com/src/go-pkcs12"
)

// maven is a folder of jars: the group:artifact:version coordinates and all they need at run time.
func maven(name string, coordinates ...string) Package {
	return Package{Name: name, Pins: coordinates, Fill: func(ctx context.Context, cache Cache, dir string) error {
		java, err := cache.Ensure(ctx, Java)
		if err != nil {
			return err
		}
		// Maven remembers failed downloads, so each try gets a repository of its own.
		work := filepath.Join(dir, "work")
		if err := os.MkdirAll(work, 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(work, "pom.xml"), pom(coordinates), 0o644); err != nil {
			return err
		}
		trust, err := trustSystemAuthorities(work)
		if err != nil {
			return err
		}
		cmd := exec.CommandContext(ctx, filepath.Join(java, "bin", "mvn"), "--batch-mode", "--quiet", "--strict-checksums",
			"-Dmaven.repo.local=repository", mavenCopyGoal, "-DincludeScope=runtime", "-DoutputDirectory="+dir)
		cmd.Dir = work
		cmd.Env = append(os.Environ(), "JAVA_HOME="+filepath.Join(java, "lib", "jvm"),
			"MAVEN_OPTS=-XX:TieredStopAtLevel=1 "+trust+" "+os.Getenv("MAVEN_OPTS"))
		if err := Run(cmd); err != nil {
			return err
		}
		return os.RemoveAll(work)
	}}
}

func pom(coordinates []string) []byte {
	text := []byte("<project><modelVersion>4.0.0</modelVersion>" +
		"<groupId>local</groupId><artifactId>jars</artifactId><version>1</version><dependencies>")
	for _, coordinate := range coordinates {
		part := strings.Split(coordinate, ":")
		text = fmt.Appendf(text, "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>",
			part[0], part[1], part[2])
	}
	return append(text, "</dependencies></project>"...)
}

// trustSystemAuthorities returns the options that make a JVM started in dir trust what the
// machine trusts. The JDK's own list lacks the authority of a company's mirror or proxy.
func trustSystemAuthorities(dir string) (string, error) {
	for _, path := range []string{os.Getenv("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"} {
		bundle, err := os.ReadFile(path)
		if err != nil {
			continue
		}
		var entries []pkcs12.TrustStoreEntry
		for block, rest := pem.Decode(bundle); block != nil; block, rest = pem.Decode(rest) {
			if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
				entries = append(entries, pkcs12.TrustStoreEntry{Cert: certificate, FriendlyName: strconv.Itoa(len(entries))})
			}
		}
		store, err := pkcs12.Passwordless.EncodeTrustStoreEntries(entries, "")
		if err != nil {
			return "", fmt.Errorf("convert %s for Java: %w", path, err)
		}
		return "-Djavax.net.ssl.trustStore=trust.p12", os.WriteFile(filepath.Join(dir, "trust.p12"), store, 0o644)
	}
	return "", nil
}
