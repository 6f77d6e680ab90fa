- code: cinder-sidecar-images-not-mirrored
  run: 2.28.1 2.29.1
  variables: { cinder_csi_enabled: true, kube_image_repo: registry.example.test }
  twin: { variables: { cinder_csi_enabled: true } }

- code: cinder-sidecars-restart-when-idle
  run: 2.30.0 2.31.0
  variables: { cinder_csi_enabled: true }
  twin: { variables: { cinder_csi_enabled: false } }

- code: cinder-snapshot-class-api-not-served
  run: 2.29.1 2.30.0
  variables: { cinder_csi_enabled: "{{ kube_version is version('1.34.0', '>=') }}" }
  twin: { variables: { cinder_csi_enabled: true } }

- code: hcloud-controllers-elect-no-leader
  run: 2.28.1 2.29.1
  variables: { cloud_provider: external, external_cloud_provider: hcloud }
  twin: { variables: { cloud_provider: external, external_cloud_provider: manual } }

- code: oci-cloud-config-template-not-found
  run: 2.29.1 2.30.0
  variables: { cloud_provider: external, external_cloud_provider: oci }
  twin: { variables: { cloud_provider: external, external_cloud_provider: openstack } }

- code: oci-controller-key-config-invalid
  run: 2.30.0 2.31.0
  variables: { cloud_provider: external, external_cloud_provider: oci }
  twin:
    {
      variables:
        { cloud_provider: external, external_cloud_provider: oci, external_oracle_auth_use_instance_principals: true },
    }

- code: old-master-taint-blocks-cloud-pods
  run: 2.23.3 2.24.0
  variables: { cloud_provider: external, external_cloud_provider: openstack }
  twin: { variables: {} }

- code: openstack-controller-ignores-image-mirror
  run: 2.25.1 2.26.1
  variables: { cloud_provider: external, external_cloud_provider: openstack, kube_image_repo: r.example.org }
  twin:
    {
      variables:
        {
          cloud_provider: external,
          external_cloud_provider: openstack,
          kube_image_repo: r.example.org,
          external_openstack_cloud_controller_image_repo: r.example.org/provider-os/openstack-cloud-controller-manager,
        },
    }

- code: vsphere-cloud-controller-image-deleted
  run: 2.25.1 2.26.1
  variables: { cloud_provider: external, external_cloud_provider: vsphere }
  twin: { variables: { cloud_provider: external, external_cloud_provider: vsphere, gcr_image_repo: r.example.org } }

- code: vsphere-csi-images-deleted
  run: 2.25.1 2.26.1
  variables: { vsphere_csi_enabled: true }
  twin: { variables: { vsphere_csi_enabled: true, gcr_image_repo: r.example.org } }

- code: cinder-plugin-needs-cloud-init-folder
  run: 2.19 2.20.0
  variables: { cinder_csi_enabled: true }
  twin: { variables: { cinder_csi_enabled: false } }

- code: cinder-snapshotter-cannot-patch
  run: 2.19 2.20.0
  variables: { cinder_csi_enabled: true }
  twin: { variables: { cinder_csi_enabled: false } }
