export const GUIDE = `This is an evidence pack from Gatehouse, a gateway that decides and records
the calls that AI agents make to their tools.

To check it, with no network, database or secret:

    gatehouse verify PACK.zip --key FINGERPRINT

Get the fingerprint apart from the pack, and as early as you can: anyone can
make a pack with a key of their own. Add --after EARLIER.zip to check that this
pack continues one that you already have.

The exit code is 0 if it is intact, 2 if it is sound but for records that were
lost in a restore, and 1 otherwise. Gatehouse's manual specifies the format in
docs/reference/evidence-format.md, so you can also write a verifier of your own.

    manifest.json       the range, and the hash of each file
    manifest.sig        the manifest's signature
    keys.json           the public keys, each signed by the one before it
    records.jsonl       one record a line, each with the hash of the one before
    details.jsonl       for each record, who did what, unless it was erased
    checkpoints.jsonl   signatures that were made as the chain grew
    notices.jsonl       what was erased or lost, by whom and why
    policies.jsonl      the policies that were in force

To read them:

    jq '.detail // empty | fromjson' details.jsonl
    jq -r .source policies.jsonl

An intact pack shows that these records are the ones that the key signed, and
that none is missing between the first and the last. It cannot show what did not
pass through Gatehouse. Whoever holds the master key can sign another history,
which only an earlier pack or checkpoint in your own hands would expose.
`;
