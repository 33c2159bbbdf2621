package connect

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/aws"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// mechanism is nil when SASL is off.
func (k Kafka) mechanism() (sasl.Mechanism, error) {
	if k.SASL != "oauthbearer" && (k.OAuth.TokenURL != "" || k.OAuth.TokenFile != "") {
		return nil, errors.New("--kafka-oauth-token-url and --kafka-oauth-token-file need --kafka-sasl oauthbearer")
	}
	scramUser := scram.Auth{User: k.User, Pass: k.Password}
	switch k.SASL {
	case "plain":
		return plain.Auth{User: k.User, Pass: k.Password}.AsMechanism(), nil
	case "scram-sha-256":
		return scramUser.AsSha256Mechanism(), nil
	case "scram-sha-512":
		return scramUser.AsSha512Mechanism(), nil
	case "oauthbearer":
		return k.OAuth.mechanism(k.User, k.Password)
	case "aws-msk-iam":
		return mskIAM()
	default:
		return nil, nil
	}
}

// mskIAM signs each login with credentials from the AWS SDK's default chain, which renews them.
func mskIAM() (sasl.Mechanism, error) {
	loaded, err := config.LoadDefaultConfig(context.Background())
	if err != nil {
		return nil, fmt.Errorf("read the AWS configuration: %w", err)
	}
	return aws.ManagedStreamingIAM(func(ctx context.Context) (aws.Auth, error) {
		found, err := loaded.Credentials.Retrieve(ctx)
		if _, fromProcess := errors.AsType[*processcreds.ProviderError](err); fromProcess {
			// The SDK's message can quote what the program printed, keys included.
			err = errors.New("the profile's credential_process failed or printed no valid credentials")
		}
		if err != nil {
			return aws.Auth{}, fmt.Errorf("get AWS credentials: %w", err)
		}
		return aws.Auth{AccessKey: found.AccessKeyID, SecretKey: found.SecretAccessKey, SessionToken: found.SessionToken}, nil
	}), nil
}
