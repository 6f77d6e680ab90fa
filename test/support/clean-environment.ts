// kplan reads these, so a test must give the same result on a laptop and in CI.
for (const name of Object.keys(process.env))
  if (
    /^(ANSIBLE_|GITHUB_|GITLAB_|KUBECONFIG$|KUBESPRAY_DIR$|CI$|JENKINS_URL$|TF_BUILD$|PRE_COMMIT$)|_(?:proxy|PROXY)$/.test(
      name,
    )
  )
    delete process.env[name];
