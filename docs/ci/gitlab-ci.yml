kplan:
  image: node:22
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: 0
    KPLAN_SOURCE: https://gitlab.example.com/your-group/kplan.git
  before_script:
    - git clone --depth 1 "$KPLAN_SOURCE" /tmp/kplan
    - (cd /tmp/kplan && npm ci)
    # In a fork, origin is the fork, whose branches may be stale.
    - BASE=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
  script:
    - node /tmp/kplan/bin/kplan.js review --base "$BASE" --format markdown > /tmp/review.md || true
    - node /tmp/kplan/bin/kplan.js review --base "$BASE"
  after_script:
    - cp /tmp/review.md kplan-review.md
  artifacts:
    when: always
    expose_as: kplan review
    paths: [kplan-review.md]
