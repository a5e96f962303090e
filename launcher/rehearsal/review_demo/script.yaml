# What the scripted model does in each role: one list of tool calls for each of its answers.
baseline:
  - - read: {sources: [lease.md, side-letter.txt]}
    - search: {query: repaid}
  - - hand_over:
        notes:
          - id: n1
            kind: fact
            statement: The rent is 4,800 a month.
            evidence: [&rent {source: lease.md, quote: "a rent of 4,800 a month"}]
          - id: n2
            kind: version
            statement: A later side letter narrows the right to end the lease early.
            evidence:
              - &letter
                source: side-letter.txt
                quote: the tenant may not use clause 9 while any part of that sum has not been repaid
          - id: n3
            kind: silence
            statement: Nothing shows whether the money for the ovens has been repaid.
            searches: [repaid]

checker:
  - - read_work: {}
    - read_handoff: {handoff: baseline}
    - read: {sources: [lease.md]}
    - look_up: {citation: Article 12 of the Business Leases Act, title: Business Leases Act, article: "12"}
    - look_up: {citation: Article 15 of the Act, title: Business Leases Act, article: "15"}
  - - hand_over:
        set_aside: [{quote: "Can the bakery end its lease early?"}]
        claims:
          - id: term
            quote: The lease of Unit 4 began on 1 March 2023 and runs for five years.
            status: supported
            reason: Clause 2 gives the same start and length.
            evidence: [{source: lease.md, quote: The term is five years from 1 March 2023.}]
          - id: rent  # a fabricated quote
            quote: &rent_claim The rent is 4,200 a month.
            status: supported
            reason: Clause 3 says so.
            evidence: [{source: lease.md, quote: "The tenant shall pay a rent of 4,200 a month"}]
          - id: break
            quote: Clause 9 lets the tenant end the lease on its third anniversary by giving notice.
            status: supported
            reason: Clause 9 gives that right.
            evidence: [{source: lease.md, quote: The tenant may end this lease on the third anniversary}]
          - id: notice  # a repealed article as support
            quote: &notice_claim Under Article 12 of the Business Leases Act, three months' notice is enough.
            status: supported
            reason: Article 12 says so.
            evidence: [&old {source: Business Leases Act, article: "12", quote: must give three months' notice}]
          - id: return  # the guide's words, passed off as the law's
            quote: &return_claim >-
              Article 15 of the Act provides that "a deposit must be returned within 14 days, without deduction".
            status: supported
            reason: Article 15 says so.
            evidence: [{source: Business Leases Act, article: "15", quote: "within 14 days, without deduction"}]
          - id: deposit
            quote: The landlord holds a deposit of 12,600.
            status: supported
            reason: Clause 4 gives the same sum.
            evidence: [{source: lease.md, quote: "The landlord acknowledges a deposit of 12,600."}]
  - - hand_over:
        claims:
          - id: rent
            quote: *rent_claim
            status: contradicted
            reason: The lease says 4,800.
            evidence: [*rent]
          - id: notice
            quote: *notice_claim
            status: outdated
            reason: Three months was the rule of 2016. The Act in force asks for six.
            evidence: [*old, {source: Business Leases Act, article: "12", quote: must give six months' notice}]
          - id: return
            quote: *return_claim
            status: contradicted
            reason: The Act does not have these words, and it allows deductions.
            evidence:
              - {source: Business Leases Act, article: "15", quote: less any rent owed and the cost of repairs}

adversary:
  - - read_handoff: {handoff: claims}
    - read: {sources: [side-letter.txt]}
    - look_up: {claim: return, query: without deduction}
  - - hand_over:
        challenges:
          - id: ovens
            claim: break
            what: A side letter, which the memo never mentions, suspends clause 9.
            evidence: [*letter]
            why: Unless the 30,000 has been repaid, the bakery cannot leave at all.
            fix: State the condition, and ask the client whether the sum has been repaid.
          - id: guide
            claim: return
            what: The quoted words come from a guide that miscopies the Act.
            evidence:
              - source: A Tenant's Guide to the Business Leases Act
                article: "15"
                quote: within 14 days, without deduction
            why: The client would count on getting the whole deposit back.
            fix: Quote Article 15 from the Act itself.
          - id: advance
            what: The memo does not say that rent is paid in advance.
            evidence: [{source: lease.md, quote: "4,800 a month, in advance"}]
            why: It bears on the last payment.
            fix: Mention it.
        answers:
          - {claim: term, tried: The side letter does not change the term.}
          - {claim: deposit, tried: No other document gives a different sum.}

signer:
  - - read_handoff: {handoff: findings}
  - - hand_over:
        rulings:
          - {challenge: ovens, decision: keep, reason: The letter is later than the lease and names clause 9.}
          - {challenge: guide, decision: keep, reason: The words stand in the guide and in neither version of the Act.}
          - {challenge: advance, decision: strike, reason: It has no bearing on whether the lease can be ended.}
        ratings:
          - finding: break
            severity: decisive
            wording: Clause 9 lets the tenant end the lease on its third anniversary, but only once the 30,000 for the ovens has been repaid.
          - finding: notice
            severity: decisive
            wording: Under Article 12 of the Business Leases Act, six months' notice is needed.
          - finding: return
            severity: material
            wording: Article 15 of the Act lets the landlord deduct any rent owed and the cost of repairs from the deposit.
          - {finding: rent, severity: minor, wording: "The rent is 4,800 a month."}
        summary: >-
          The conclusion does not stand as written. A side letter suspends the right to leave, and the notice
          needed is six months, not three. The rent and the quotation of Article 15 are also wrong.
