# Contracts in Chinese and English. The blanks of an unfilled template give no values.
# These rules reject nothing. To build on them, start a file with "extends: contract".

sections:
  party_a: [甲方]
  party_b: [乙方]

# These labels look like a field's, but introduce something else.
ignore: [
  项目编号, 招标编号, 证件编号, 订单编号, 交货日期, 交付日期, 付款日期, 验收日期, 出生日期, 签订地点, 签约地点, 地址, 住所, 电话, 联系电话,
  法定代表人, 委托代理人, 联系人, 统一社会信用代码, 甲方代表, 乙方代表, 甲方地址, 乙方地址, 原合同编号, 原合同金额, 原合同总价, 原合同价款, 原合同总金额,
  主合同编号, 框架合同编号, 框架协议编号, 发票号码, 开票日期, 报价日期, 投标截止日期, 付款截止日期,
  Master agreement no, Master agreement number, Master agreement date, Invoice date, Order date, Print date, Revision date, Version date,
  Delivery date, Payment date, Due date, Date of birth, Address, Name, Title, Signature, By]

fields:
  contract_number:
    type: identifier
    find:
      - labels: [合同编号, 合同号, 协议编号, 协议号, 合同编码, 合同登记编号, 采购合同编号, 合同号码, 合约编号, 协议书编号, 合同书编号, 本合同编号, 本协议编号]
        look: right
        unless: '签[订署][了的]' # an earlier contract
        pattern: &official_number '^([\p{Han}\dA-Z()〔〕\[\]-]{2,24}第 ?[\dA-Z-]+ ?号|[A-Za-z0-9-]{0,12}[〔\[(【]\p{Han}{1,4}[〕\])】]字?第?\d+号|\p{Han}{0,12}(?:[〔\[(【]\d{4}[〕\])】])?\p{Han}{0,6} ?[A-Za-z0-9][A-Za-z0-9/.()-]*\d[A-Za-z0-9/-]* ?号?|\p{Han}{0,12}[〔\[(【]\d{4}[〕\])】]\p{Han}{0,6} ?\d+ ?号?)_*(?:$|[\s)。,;])'
      - labels: [
          Contract number, Contract no, 'Contract #', Contract ID, Contract reference, Contract ref,
          Agreement number, Agreement no, 'Agreement #', Agreement ID, Agreement reference, Loan no, Loan number, Lease no, Lease number, SOW no, SOW number,
          'SOW #', Agreement ref, Contract nr, Contract reference number, Contract reference no, Subcontract no, Subcontract number, Work order no,
          S/C no, Order form no, Order form number]
      - labels: [编号]
        look: right
        pattern: *official_number
        top: 12
      - labels: [No, Ref, Ref no, Reference, Reference no]
        look: right
        top: 4

  title:
    type: text
    find:
      - labels: [合同名称, 协议名称, Contract title, Contract name, Agreement title]
        look: right
      - pattern: '^《?([^,。:;、《]{0,40}(?:合 *同|协 *议|契 *约|合 *约)(?: *书)?)》?(?: ?\([^)]*\))?$'
        top: 12
      - pattern: '^((?:[A-Z][^\s\d.]*|(?:[A-Z]\.)+) (?:[A-Z\d(&][^\s:;.]* |N[Oo]\. |and |of |for |the |to |on |- ){0,12}(?:Agreement|AGREEMENT|Contract|CONTRACT|Lease|LEASE))$'
        top: 12
      - pattern: '^((?:Agreement|AGREEMENT|Contract|CONTRACT) (?:for|FOR|of|OF) [^.,:;]{3,60})$'
        top: 12
      - pattern: '^[A-Z][A-Z -]{3,40} AGREEMENT (?:AND|FOR|OF) [A-Z -]{3,40}$'
        top: 6
      - labels: [This]
        look: after
        pattern: '^ ((?:[A-Z\d]\S* |and |of |the |to ){1,12}(?:Agreement|AGREEMENT|Contract|CONTRACT))(?: ?\(|,| is )'
        top: 40
      - pattern: '^(?i:Agreement|Contract|Statement of Work|Memorandum of Understanding|Letter of Intent|Order Form|Work Order)$'
        top: 6

  party_a:
    type: text
    find:
      - labels: [甲方, 甲方名称, 甲方单位, Party A]
        look: right
        unless: &clause ':[^:]*(?:\p{Han},\p{Han}|应当|应按|有权|负责|不得)|:[\s_]*(?:律师事务所|(?:股份)?有限(?:责任)?公司|公司)$'
      - pattern: '^甲方 ?\(\p{Han}{2,6}\) ?(?:名称|姓名) ?: ?([^:\s]{2,60})(?:$|\s)'
      - pattern: '^[\p{Han} ]{2,8}\((?:以下)?(?:简称|称)?[ :"“]*甲方["”]?\) ?: ?([^:]{2,60})$'
      - pattern: '(?:^(?:\p{Han}{2,8} ?: ?|\(?\d[).、] ?)?|协议由|合同由)([^:,。"“乙由]{2,60}?)[ _]*\((?:以下)?(?:简称|称)?[为 :"“]*甲方["”]?\)(?:[^:]|$)'
      - labels: &name_labels [名称, 单位名称, 公司名称, 企业名称, 姓名]
        look: right
        section: party_a
        top: 24
      - labels: &between [between, among, Parties] # a name, which is then given a short one
        look: after
        unless: &role '(?i)\b(?:party [AB]|the (?:buyer|seller|parties|company|client|customer|supplier))$|parties [a-z]+$'
        pattern: '^[ :_]*(?:\(?[1aA][.)] ?)?(?:the )?([A-Z\d][^,(;:]{1,80}?(?:, (?i:Inc|LLC|L\.L\.C|Ltd|LLP|L\.P|LP|P\.C|PLLC|S\.A|N\.A)\b\.?)?)(?:(?:,| \(| an? [A-Z]| and its | of \d| with | having | whose | located | incorporated )[^;]{0,300}?)? ?(?:\((?:the |here|["“'']|[A-Z][a-z]+\))|,? hereinafter)'
        top: 40
      - labels: [between] # two companies
        look: after
        pattern: '^[ :]*([A-Z\d][^(;:]{1,80}?\b(?i:Inc|LLC|Ltd|Limited|LLP|PLC|Corp|Corporation|GmbH)\b\.?),? (?:and|AND) '
        top: 40
      - labels: [买方, 买受人, 购买方, 购货方, 订货方, 采购单位, 委托单位, 建设单位, 贷款方, 出借方, 转让人, 许可方, 定作方, 托运方, 存货人, 赠与人,
          需方, 采购人, 采购方, 委托方, 委托人, 发包人, 发包方, 出租方, 出租人, 用人单位, 出借人, 贷款人, 转让方, 定作人, 托运人,
          Buyer, The Buyer, Purchaser, Client, Customer, Landlord, Lessor, Employer, Lender, Licensor, Owner,
          Disclosing party, Assignor, Franchisor]
        look: right
        pattern: &name '^\pL[^\t:]+(?:\t|$)'
        top: 40
      - labels: [Buyer, Purchaser, Client, Customer, Landlord, Lessor, Employer, Lender, Licensor] # as the head of a block
        look: below
        pattern: &proper_name '^((?:\p{Lu}[\pL.,''-]* |& ){1,6}\p{Lu}[\pL.]*)(?:\t|$)'
        top: 12

  party_b:
    type: text
    find:
      - labels: [乙方, 乙方名称, 乙方单位, Party B]
        look: right
        unless: *clause
      - pattern: '^乙方 ?\(\p{Han}{2,6}\) ?(?:名称|姓名) ?: ?([^:\s]{2,60})(?:$|\s)'
      - pattern: '^[\p{Han} ]{2,8}\((?:以下)?(?:简称|称)?[ :"“]*乙方["”]?\) ?: ?([^:]{2,60})$'
      - pattern: '(?:^(?:\p{Han}{2,8} ?: ?|\(?\d[).、] ?)?|\)[与和])([^:,。"“甲]{2,60}?)[ _]*\((?:以下)?(?:简称|称)?[为 :"“]*乙方["”]?\)(?:[^:]|$)'
      - labels: *name_labels
        look: right
        section: party_b
        top: 24
      - labels: *between
        look: after
        unless: *role
        pattern: '^.{1,400}?(?:(?:["”'']\)[^"“]{0,200}?|\((?:the )?[A-Z][a-z]+\)[,;]?|hereinafter[^"“]{1,30}["“][^"”]+["”][,;]?)[ ,;](?:and|AND|And):? (?:\(?[2bB][.)] ?)?|\)[.;]? \([2B]\) )(?:the )?([A-Z\[_{][^,(;:\d]{1,80}?(?:, (?i:Inc|LLC|L\.L\.C|Ltd|LLP|L\.P|LP|P\.C|PLLC|S\.A|N\.A)\b\.?)?)(?:,| ?\(| an? [A-Z]| of \d| with | having | whose | located | incorporated )'
        top: 40
      - labels: [between]
        look: after
        pattern: '^[^(;]{1,200}? (?:and|AND) ([A-Z\d][^(;:]{1,80}?\b(?i:Inc|LLC|Ltd|Limited|LLP|PLC|Corp|Corporation|GmbH)\b\.?)'
        top: 40
      - labels: [卖方, 出卖人, 销售方, 供应方, 供货单位, 服务方, 受托单位, 施工单位, 分包人, 借款方, 受让人, 被许可方, 承揽方, 承运方, 保管人, 受赠人,
          供方, 供应商, 供货方, 受托方, 受托人, 承包人, 承包方, 承租方, 承租人, 劳动者, 借款人, 受让方, 设计人, 监理人, 承揽人, 承运人,
          Seller, The Seller, Supplier, Vendor, Service provider, Provider, Licensee, Consultant, Contractor, Tenant, Lessee, Employee, Borrower,
          Receiving party, Assignee, Franchisee, Subcontractor, Distributor]
        look: right
        pattern: *name
        top: 40
      - labels: [Seller, Supplier, Vendor, Service provider, Provider, Licensee, Consultant, Contractor, Tenant, Lessee, Employee, Borrower]
        look: below
        pattern: *proper_name
        top: 12

  signing_date:
    type: date
    find:
      - labels: [签订日期, 签订时间, 签署日期, 签署时间, 签约日期, 签约时间, 签字日期, 合同日期, 订立时间, 订立日期, 合同订立时间, 合同签订日期, 合同签订时间, 签订于, 签署于, Signing date, Date of signing, Date of signature,
          Date signed, Signed on, Execution date, Agreement date, Contract date, Date of agreement,
          Date of contract, Date of this agreement, Date of execution, Date executed, Signature date, 签定日期, 签定时间, 签章日期, 签字时间, 立约日期]
      - labels: [本合同, 本协议]
        look: after
        pattern: '^[^。]{0,40}?于([^。,]{8,30}?)(?:在[^。,]{1,30})?(?:签订|签署|订立)|^(?:签订|签署|订立)于([^。,]{8,30})'
      - labels: [entered, made, dated, executed, signed]
        look: after
        pattern: &dated '^(?i)(?: and| entered| into| effective| as| of| on| this| the)* (\w.{5,30})'
        unless: '(?i)whereas|governed by|pursuant to|under (?:the|an?) |\bbe made|original|that certain'
        top: 40
      - labels: [signed at, signed in, done at, executed at, executed in]
        look: after
        pattern: '^ [\pL ,-]{2,30} on (\w.{5,26})'
      - labels: [executed this, signed this]
        look: after
        pattern: '^(?i)(?: agreement| contract| lease| as| of| on| the)* (\w.{5,30})'
      - labels: [日期, Date, Dated]
        look: right
        pick: last
      - pattern: '^([\d〇零一二三四五六七八九十 ]{4,9}年.{2,16}日)$'
        without: [示范文本] # whose cover bears the day on which it was published
        pick: last

  start_date:
    type: date
    find:
      - labels: [开始日期, 起始日期, 生效日期, 合同生效日期, 开工日期, 计划开工日期, 起租日, 起租日期, Start date, Commencement date, Project start,
          Contract start date, Subscription start date, Lease start date, Service start date,
          Term start date, Date of commencement, Begin date, 起始日, 生效日, 合同起始日期, 合同开始日期]
      - labels: &term [有效期, 合同期, 协议期, 服务期, 租赁期, 租期, 履行期, 合作期, 委托期, 承包期, 聘用期, 许可期, 代理期, 借款期, 固定期限, 期限, 服务的期间, 工期, 服务时间, 培训时间, 租赁时间, 施工时间, 合作时间, 起止日期, 起止时间]
        look: after
        unless: &other_period '(?i)试用|质保|保修|免租|付款|支付|交货|保密|担保|证有效|期满|营业期|经营期|宽限|停工|offer (?:exp|end)|quot(?:e|ation) |payments? (?:shall |will )?(?:comm|begin|start)|probation|trial|warrant|notice|option|insurance'
        pattern: '^[^。;]{0,30}?([\d〇零一二【][^。;至到年]{3,9}年[^。;至到]{3,20}?[日号]|\d{4}[./-]\d\d?[./-]\d\d?\b)[^。;]{0,6}?[起至到~—-]'
      - labels: &english_term [Term, Period, Duration, Contract term, Contract period, Lease term, Initial term, Period of performance]
        look: right
        pattern: '^(?:from )?(\w.{5,20}?) (?:to|through|until|-|–) '
      - labels: &term_in_prose [term, period]
        look: after
        unless: *other_period
        pattern: '^(?:[^.;]{0,60}? from|:) (\w.{5,24}?),? (?:to|through|until) '
      - labels: [Commencement date, Start date, Effective date]
        look: after
        pattern: &defined '^["”]? (?:means|shall be|is) (\w.{5,26})'
      - labels: [commence on, commences on, commences, commencing on, commencing, begin on, begins on, begins, beginning on, beginning, start on, starts on, starting on,
          take effect on, takes effect on, into force on, into effect on, become effective on, becomes effective on]
        look: after
        unless: *other_period
        pattern: &next_date '^ (?:the )?(\w.{5,26})'
        pick: only
      - labels: [Effective date]
      - labels: [Effective date, Commencement date, Start date]
        look: before
        pattern: '(.{6,40})\((?:the )?["“'']?$'
      - labels: [effective, effective as of, effective on, effective from, with effect from]
        look: after
        unless: *other_period
        pattern: *next_date
        top: 40
      - labels: [本合同, 本协议]
        look: after
        pattern: '^[自从于]([^。,]{8,24}?)起?(?:正式)?生效'

  end_date:
    type: date
    find:
      - labels: [结束日期, 终止日期, 截止日期, 到期日期, 到期日, 竣工日期, 计划竣工日期, 完成日期, End date, Expiry date, Expiration date, Termination date, Completion date,
          Contract end date, Subscription end date, Lease end date, Service end date,
          Term end date, Date of expiry, Date of expiration, Maturity date, 终止日, 届满日, 合同终止日期, 合同到期日, 合同结束日期]
      - labels: *term
        look: after
        unless: *other_period
        pattern: '^[^。;]{0,60}?(?:[至到~—]|日 ?-|\d[./]\d\d? ?-| - )([^。;]{8,24})'
      - labels: [本合同, 本协议]
        look: after
        pattern: '^[自从于][^。;]{8,40}?[至到]([^。;]{8,24})'
      - labels: *english_term
        look: right
        pattern: ' (?:to|through|until|-|–) (\w.{5,26})'
      - labels: *term_in_prose
        look: after
        unless: *other_period
        pattern: '^(?:[^.;]{0,60}? from|:) \w.{5,24}? (?:to|through|until) (\w.{5,26})'
      - labels: [End date, Expiry date, Expiration date, Termination date, Maturity date]
        look: after
        pattern: *defined
      - labels: [ends, expire, expires, completed no later than, completed by, completed on or before, expiring,
          run until, runs until, ending, extended to, extended until, extended through, and effect until, expire on, expires on, expiring on, end on, ends on, ending on, terminate on, terminates on, terminating on,
          continue until, continues until, continuing until, continue through, in effect until, in force until, valid until]
        look: after
        unless: *other_period
        pattern: *next_date
        pick: only
      - labels: [End date, Expiry date, Expiration date, Termination date]
        look: before
        pattern: '(.{6,40})\((?:the )?["“'']?$'

  amount:
    type: amount
    find:
      - labels: [Purchase price, Contract price, Contract sum, Contract amount, Total fee] # defined behind the amount
        look: before
        pattern: '((?:(?:US)?[$€£]|USD|EUR|GBP) ?\d[\d,.]*(?: million)?)\)? \((?:the )?["“]$'
      - labels: &price [
          合同总金额, 合同金额, 合同总价, 合同总价款, 合同价款, 合同总额, 合同价格, 签约合同价, 协议金额, 总金额, 总价款, 总价, 总费用, 费用总额, 借款金额,
          服务费总额, 租金总额, 货款总额, 报酬总额, 转让价款, 转让价格, 费用共计, 费用合计, 费用总计, 合同金额小写,
          工程造价, 工程总造价, 合同造价, 成交价, 成交金额, 成交总价, 总租金, 租金合计, 价款合计, 收费总额, 总计为, 总额为, 总计人民币, 共计人民币,
          本合同金额, 本合同价款, 本合同价格, 本合同总额, 本协议金额, 合计为, 共计为, 合同总费用, 合同含税金额, 合同标的额, 协议总额, 贷款金额, 借款本金, 中标金额, 包干价,
          Contract amount, Contract price, Contract value, Contract sum, Total contract price, Total contract value, Total contract amount,
          Total price, Total fee, Total fees, Total amount, Total value, Total compensation, Total consideration, Purchase price,
          Pay a total of, Total sum, Total cost, Fixed fee, Flat fee, Fixed price, Lump sum, Amount not to exceed, Principal sum, Principal amount, Loan amount,
          Sum not to exceed, Total not to exceed, Not to exceed amount, Maximum contract amount, Guaranteed maximum price, Total charges, Total rent,
          Total remuneration, Total project cost, Total project fee, Total order value, Aggregate fee, Aggregate fees, Subcontract sum,
          Subcontract price, Sale price, Grant amount]
        look: after
        unless: &other_sum '(?i)违约|预付|定金|首付|尾款|每[月季天日][^,\d]*(?:合计|共计|总)|(?:month|week|dai|hour)ly (?:fixed|flat|total)|押金|保证金|赔偿|\(万元\)|\d%,? ?即|liabilit|original|penalt|insurance|coverage|unpaid|overdue|default|damages|indemn|deposit|["”]\)|[^\d,.]0(?:\.0+)?$'
        # The first group catches a rate, and holds no amount.
        pattern: '^[^。;.\d的]{0,24}?(?:(?:人民币|[¥$€£]|USD|EUR|GBP)? ?[\d,.]+ ?元? ?(/ ?\pL|per (?:month|week|day|hour|unit))|((?:人民币|[¥$€£]|USD|EUR|GBP|RMB|CNY)[ :_(【]*(?:[大小]写[ ):_【]*)?[¥$]? ?[\d壹贰叁肆伍陆柒捌玖拾一二两三四五六七八九十][^。;]*|[\d壹贰叁肆伍陆柒捌玖拾][\d,. _零壹贰叁肆伍陆柒捌玖拾佰仟万亿]*(?:美|欧)?[元圆][^。;]*))'
      - labels: *price
        unless: *other_sum
        pattern: '^\d[\d,. ]{3}.*'
      - labels: *price
        look: after
        unless: *other_sum
        pattern: '^[^.;\d$€£]{0,140}?(?:(?:[$€£]|USD|EUR|GBP)? ?[\d,.]+ ?(/ ?\pL|per (?:month|week|day|hour|unit))|((?:US)?[$€£] ?\d[^;]*|(?:USD|EUR|GBP) ?\d[^;]*|\d[\d,.]* ?(?:USD|EUR|GBP|[Ee]uros|[Dd]ollars)))'
      - labels: [totaling, totalling, a total of]
        look: after
        unless: *other_sum
        pattern: '^ ((?:(?:US)?[$€£]|USD|EUR|GBP) ?\d[^;]*)'
        pick: only
      - labels: [服务费, 服务费用, 咨询费, 咨询费用, 代理费, 设计费, 开发费用]
        look: after
        unless: '每|[月年日季]度?\p{Han}{0,4}费|单价|违约'
        pattern: '^(?:\([^)]*\))?为:? ?((?:人民币|¥)? ?\d[\d,. ]*万?元)(?:整|[,。;(]|$)'
        pick: only
      - labels: [价税合计, 合计金额, 合计人民币金额, 合计人民币, 合计, 总计]
        look: right
        pick: last
      - labels: [Total, Grand total]
        look: right
        pattern: '^(?:(?:US)?[$€£]|USD|EUR|GBP) ?\d[\d,.]*(?: [A-Z]{3})?$'
        pick: only
      - pattern: '以((?:人民币)? ?\d[\d,. ]*[万亿]?元)(?:\([^)]*\))?的(?:总价|价格)'
        unless: '每|单价'
        pick: only

  currency:
    type: currency
    find:
      - of: amount
      - labels: [币种, 货币, 结算币种, Currency]
        look: right
        top: 40
      - labels: *price
        look: after
        pattern: '^ ?\((元|美元|人民币)\)'
