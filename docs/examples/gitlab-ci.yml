# .gitlab-ci.yml. Put an access token with the `api` scope in the masked CI/CD variable GITLAB_TOKEN.
impact:
  image: python:3.13
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  variables:
    FAIL_ON: breaks # or unverified, to fail also where a use could not be checked; or api, for a library
    GIT_DEPTH: "0" # the default depth can miss the merge base
    IMPACT_DIR: $CI_PROJECT_DIR/.impact-index # GitLab caches only inside the project
    RATTLER_CACHE_DIR: $CI_PROJECT_DIR/.impact-index/conda # the downloads of the language servers
    npm_config_cache: $CI_PROJECT_DIR/.impact-index/npm
  cache:
    key: impact
    paths: [.impact-index]
    when: always
  script:
    # An index that the merge request itself has committed is not to be believed.
    - test -z "$(git ls-files .impact-index)" || rm -rf .impact-index
    - mkdir -p .impact-index && echo '*' > .impact-index/.gitignore
    - pip install --quiet "impact-analyzer[servers] @ git+https://github.com/OWNER/impact"
    - impact index --install-servers || echo "Not all language servers could be installed."
    # In a merged-results pipeline, HEAD also has the commits of the target branch. Only there is the first variable set.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - impact diff "$base..HEAD" --format gitlab > gl-code-quality-report.json
    - impact comment --fail-on "$FAIL_ON"
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json

# GitLab shows a Code Quality report only if the target branch has one to compare it with. The findings of impact
# belong to a change, so that one is empty. Add a rule for each other branch that merge requests go into.
impact-baseline:
  image: python:3.13
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_STRATEGY: none
  script:
    - echo '[]' > gl-code-quality-report.json
  artifacts:
    reports:
      codequality: gl-code-quality-report.json
