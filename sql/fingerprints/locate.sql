-- A source's facts follow from its bytes and from the run that read it.
SELECT sha256, run_id FROM source ORDER BY sha256;
