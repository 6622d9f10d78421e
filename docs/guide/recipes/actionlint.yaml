self-hosted-runner:
  labels: [x86_64, s390x]
